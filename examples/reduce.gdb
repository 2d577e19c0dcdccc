# Stop in one work-item, step over a barrier and look at its group; then run on to the bug.
tbreak 12 item 5
continue
next
info locals
print part[0]@8
continue
backtrace
print get_global_id(0)
