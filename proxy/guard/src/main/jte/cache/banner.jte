@param String problem
<p class="banner would-refuse"><strong>Nothing is cached:</strong> ${problem}</p>
