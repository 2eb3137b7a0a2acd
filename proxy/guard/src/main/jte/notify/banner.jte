@param String problem
<p class="banner would-refuse"><strong>The last chat message did not reach <code>notify.url</code>:</strong> ${problem}.</p>
