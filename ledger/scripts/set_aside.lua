-- Has pending entries wait for a period's restore. One with a reason is a dead letter, and marks the period as changed.
-- An entry that changed since it was read is queued again, as in commit.lua.
-- Returns {position, 0 for its dead letter or 1 for the period's change, event id} for each event.
even_when_full()
local same_basis, sequence = get(K.META, 'basis') == A.basis, next_sequence()
local again, stored = {}, {}
for i, item in ipairs(A.items) do
  local stamp = get(K.PENDING, item.id)
  if same_basis and stamp == item.stamp then
    redis.call('HDEL', K.PENDING, item.id)
    redis.call('SADD', item.set, item.id)
    if item.reason then
      redis.call('HSET', K.DEAD, item.id, item.reason)
      stored[#stored + 1] = {i, 0, publish(item.dead)}
      if (tonumber(get(K.CHANGED, item.period)) or 0) <= tonumber(get(K.REPORTED, item.period)) then
        redis.call('HSET', K.CHANGED, item.period, sequence)
        stored[#stored + 1] = {i, 1, publish(item.changed)}
      end
    end
  elseif stamp ~= '' then
    again[#again + 1] = item.id
  end
end
enqueue(again)
return stored
