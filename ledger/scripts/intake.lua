-- Stores a batch of entries, indexes them, and makes them and all that they bear on pending.
-- Returns 0, storing nothing, if another producer changed one of them since it was read, or during a backup.
if redis.call('EXISTS', K.BACKING_UP) == 1 then return 0 end
local current, versions = get_all(K.ENTRIES, A.ids), get_all(K.VERSIONS, A.ids)
for i = 1, #A.ids do
  if current[i] ~= A.current[i] or versions[i] ~= A.versions[i] then return 0 end
end

local sequence = next_sequence()
for _, write in ipairs(A.writes) do call_all(write[1], write[2], write[3]) end
for _, total in ipairs(A.totals) do redis.call('HINCRBY', total[1], total[2], total[3]) end
stamp_all(K.STALE, A.stale, sequence)

local ids = A.changed
add_neighbours(ids, A.days)
make_pending(ids, sequence)
return 1
