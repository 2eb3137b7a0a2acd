<style>
@raw
:root {
  --page: #f4f5f8; --panel: #ffffff; --sunken: #f4f5f8; --line: #e1e4ea; --text: #1b2130; --muted: #5d6678;
  --error: #cc2f45; --warning: #a86400; --advice: #2a5bd0; --healthy: #0d7d5b;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1218; --panel: #181c25; --sunken: #11141b; --line: #2a303d; --text: #e4e7ee; --muted: #98a1b3;
    --error: #ff6b7f; --warning: #f2b13c; --advice: #82aaff; --healthy: #3fca9b;
  }
}
.error { --tone: var(--error); }
.warning { --tone: var(--warning); }
.advice { --tone: var(--advice); }
.healthy { --tone: var(--healthy); }
body { margin: 0; background: var(--page); color: var(--text); font: 14px/1.5 Inter, system-ui, "Segoe UI", sans-serif; overflow-wrap: anywhere; }
main { max-width: 920px; margin: 0 auto; padding: 28px 20px 48px; }
h1 { margin: 0; font-size: 22px; font-weight: 600; }
h2 { margin: 28px 0 10px; font-size: 16px; font-weight: 600; }
h3 { display: flex; flex-wrap: wrap; gap: 2px 12px; align-items: baseline; justify-content: space-between; margin: 0; font-size: 15px; font-weight: 600; }
h3 span { color: var(--tone); font-size: 12px; font-weight: 500; }
p { margin: 6px 0 0; }
.muted, th { color: var(--muted); }
.card { margin-top: 10px; padding: 12px 16px; border: 1px solid var(--line); border-left: 3px solid var(--tone); border-radius: 6px; background: var(--panel); break-inside: avoid; }
nav { display: flex; gap: 10px; margin-top: 8px; }
nav a { flex: 1; color: var(--muted); text-decoration: none; }
nav b { display: block; color: var(--tone); font-size: 24px; line-height: 1.2; }
ul { margin: 8px 0; padding: 8px 12px; border-radius: 6px; background: var(--sunken); font: 12px/1.6 ui-monospace, "SF Mono", "Cascadia Mono", "DejaVu Sans Mono", monospace; list-style: none; }
.figures { display: flex; flex-wrap: wrap; gap: 8px 40px; align-items: flex-start; margin: 10px 0; }
table { flex: 1 1 auto; border-collapse: collapse; }
th { font-size: 12px; font-weight: 500; }
th, td { padding: 3px 0; border-bottom: 1px solid var(--line); text-align: left; }
th + th, td + td { padding-left: 20px; font-variant-numeric: tabular-nums; text-align: right; white-space: nowrap; }
@endraw
</style>
