-- Stores ceilings' crossings and flat lines, with walks over the entries that change side.
-- A result from older state than the stored one is dropped. A subject that changed again stays stale.
even_when_full()
if get(K.META, 'basis') ~= A.basis then return 0 end
for _, sweep in ipairs(A.sweeps) do
  local subject, stamp, old, new, walks = unpack(sweep)
  local stale = get(K.STALE, subject)
  local newest = tonumber(stamp) >= (tonumber(get(K.SWEPT, subject)) or 0)
  if stale ~= '' and newest and get(K.DERIVED, subject) == old then
    if new == '' then redis.call('HDEL', K.DERIVED, subject) else redis.call('HSET', K.DERIVED, subject, new) end
    call_all('RPUSH', K.WALKS, walks)
    redis.call('HSET', K.SWEPT, subject, stamp)
    if stale == stamp then redis.call('HDEL', K.STALE, subject) end
  end
end
return 1
