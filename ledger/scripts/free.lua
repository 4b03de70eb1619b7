-- Replaces entries by their stubs, but only those that wait for nothing and are exactly as the archive has them.
-- Returns how many of them are stubs now, or -1 if a restore has begun.
even_when_full()
local listed = get(K.META, A.field)
listed = listed ~= '' and cjson.decode(listed)
if not listed or listed.restoring or listed.digest ~= A.digest then return -1 end
next_sequence()

local function may_leave(entry)
  for i, key in ipairs(A.hashes) do
    if get(key, entry.id) ~= entry.values[i] then return false end
  end
  local waits = redis.call('HEXISTS', K.PENDING, entry.id) + redis.call('HEXISTS', K.DEAD, entry.id)
  return waits + redis.call('HEXISTS', K.HELD, entry.id) == 0
end

local ids, stubs, earlier = {}, {}, 0
for _, entry in ipairs(A.leaving) do
  if may_leave(entry) then
    ids[#ids + 1] = entry.id
    stubs[#stubs + 1] = entry.id
    stubs[#stubs + 1] = entry.stub
    for _, member in ipairs(entry.members) do redis.call('ZREM', member[1], member[2]) end
  elseif get(K.ENTRIES, entry.id) == entry.stub then
    earlier = earlier + 1
  end
end
for _, key in ipairs(A.hashes) do call_all('HDEL', key, ids) end
call_all('HSET', K.ENTRIES, stubs)
call_all('SREM', A.set, A.ids)
return #ids + earlier
