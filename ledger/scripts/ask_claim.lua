-- Leases the question that has been due longest. Returns it, or "".
even_when_full()
local ask = redis.call('ZRANGEBYSCORE', K.ASKS, 0, A.now, 'LIMIT', 0, 1)[1]
if ask then redis.call('ZADD', K.ASKS, A.leased_until, ask) end
return ask or ''
