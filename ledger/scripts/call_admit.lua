-- Lets one call go, and counts it. Returns "" if it may, the seconds to wait first, or why it may not.
even_when_full()
if redis.call('LLEN', K.AI_TURNS) ~= A.switch then return 'switched-off' end
local function seconds_until(field) return (tonumber(get(K.BREAKER, field)) or 0) - tonumber(A.now) end
if seconds_until('open_until') > 0 then return 'breaker-open' end
if seconds_until('paused_until') > 0 then return tostring(seconds_until('paused_until')) end
if A.limit >= 0 and (tonumber(get(K.CALL_DAYS, A.day)) or 0) >= A.limit then
  redis.call('HSET', K.CALL_TOTALS, 'spent_on', A.day)
  return 'budget-spent'
end
redis.call('HDEL', K.CALL_TOTALS, 'spent_on')
redis.call('HINCRBY', K.CALL_DAYS, A.day, 1)
-- After a rest, this call alone tries the server.
if (tonumber(get(K.BREAKER, 'failures')) or 0) >= A.failures_to_open then
  redis.call('HSET', K.BREAKER, 'open_until', A.rest_until)
end
return ''
