@import io.hmsguard.config.Values
@param io.hmsguard.cache.CachePolicy policy
@param Long bytes
<section id="cache" class="panel">
    <h2>Cache <span class="note">the first match wins; it holds ${Values.formatBytes(bytes)}</span></h2>
    <div class="scroll" role="region" aria-label="Cache rules" tabindex="0">
        <table id="cache-rules" class="stacked">
            <thead>
            <tr>
                <th scope="col">Rule</th>
                <th scope="col">Replies</th>
                <th scope="col" class="number">Max staleness</th>
                <th scope="col" class="number">Max age</th>
            </tr>
            </thead>
            <tbody>
            @for(var rule : policy.rules().rules())
                <tr>
                    <td class="fold">${rule.values().name()}<small>${rule.match().describe()}</small></td>
                    <td data-label="Replies">${rule.values().enabled() ? "cached" : "not cached"}</td>
                    <td class="number" data-label="Max staleness">${Values.format(rule.values().maxStaleness())}</td>
                    <td class="number" data-label="Max age">${Values.format(rule.values().maxAge())}</td>
                </tr>
            @endfor
            </tbody>
        </table>
    </div>
</section>
