@import io.hmsguard.config.Values
@param io.hmsguard.metastore.TableName table
@param io.hmsguard.partition.TableInspector.TableDescription description
@param io.hmsguard.partition.PartitionPolicy policy
<section id="facts" class="panel" data-live>
    <h2>Table</h2>
    @if(!description.problem().isEmpty())
        <p class="banner would-refuse">The metastore did not describe it: ${description.problem()}</p>
    @endif
    <dl class="facts">
        @if(description.problem().isEmpty())
            <dt>Partitions</dt><dd class="large">${Values.format(description.partitions())}@if(description.age().toSeconds() >= 3)<small>counted ${io.hmsguard.admin.PageFormats.span(description.age())} ago</small>@endif</dd>
            <dt>Keys</dt>
            <dd>
                @for(String key : description.keys())
                    <div><code>${key}</code></div>
                @else
                    not partitioned
                @endfor
            </dd>
        @endif
        <dt>Rules</dt>
        <dd>
            @for(var rule : io.hmsguard.partition.RuleInEffect.of(policy, table))
                <div>
                    ${rule.limits().rule()} <span class="badge ${rule.tone()}">${rule.action()}</span>
                    <small>max-partitions ${Values.format(rule.limits().maxPartitions())}, max-names ${Values.format(rule.limits().maxNames())}</small>
                    <small>${rule.applies()}</small>
                    @template.part.shadow(by = rule.shadowedBy())
                </div>
            @endfor
        </dd>
    </dl>
</section>
