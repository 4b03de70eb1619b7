-- The ids of the rows that bear on some employees' days.
local ids = {}
add_neighbours(ids, A.days)
return table.concat(ids, '\t')
