@import io.hmsguard.config.Values
@param io.hmsguard.admin.Timeline timeline
<section class="panel">
    <h2>Partition listings <span class="note">per ${Values.format(timeline.period().step())}</span></h2>
    <link rel="stylesheet" href="/assets/uPlot.min.css">
    <div id="chart" role="img" aria-label="Listings served and queries refused over the last ${timeline.period().label()}"></div>
    <div id="chart-data" data-live>
        @if(timeline.isEmpty())
            <p class="empty"><strong>No listings in the last ${timeline.period().label()}.</strong> Point an engine's <code>hive.metastore.uris</code> at the guard and run a query on a partitioned table.</p>
        @else
            <data value="${timeline.json()}" hidden></data>
        @endif
    </div>
    <script type="module" src="/assets/chart.js"></script>
</section>
