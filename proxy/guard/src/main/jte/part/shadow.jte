@param String by
@if(!by.isEmpty())
    <small class="toned would-refuse">Not in force: "${by}" matches first.</small>
@endif
