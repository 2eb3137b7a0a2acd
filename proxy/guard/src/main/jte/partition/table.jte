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
            <dt>Partitions</dt><dd class="large">${Values.format(description.partitions())}</dd>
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
            @for(var rule : policy.rules().covering(table))
                <div><a href="/policy">${rule.values().rule()}</a>: ${Values.format(rule.values().maxPartitions())}, then ${Values.format(rule.values().overLimit())}${rule.values().observes() ? " (observed)" : ""}<small>${rule.match().describe()}</small></div>
            @endfor
            <div><a href="/policy">default</a>: ${Values.format(policy.defaults().maxPartitions())}</div>
        </dd>
    </dl>
</section>
