-- Moves one pending entry to the dead letters. Returns the event's id, or "" if it was no longer pending.
-- Given the basis and stamp that it was read under, one that has changed since is queued again, as in commit.lua.
even_when_full()
local stamp, event = get(K.PENDING, A.id), ''
local changed = #A.read_under > 0 and (A.read_under[1] ~= get(K.META, 'basis') or A.read_under[2] ~= stamp)
if stamp ~= '' and changed then
  enqueue({A.id})
elseif stamp ~= '' then
  redis.call('HDEL', K.PENDING, A.id)
  redis.call('HSET', K.DEAD, A.id, A.reason)
  event = publish(A.event)
end
acknowledge(A.packets)
return event
