-- Lists a period as archived, or no longer, and moves the basis on. Returns 0 if its listing changed since it was read.
even_when_full()
if get(K.META, A.field) ~= A.old then return 0 end
if A.new == '' then redis.call('HDEL', K.META, A.field) else redis.call('HSET', K.META, A.field, A.new) end
redis.call('HSET', K.META, 'basis', next_sequence())
return 1
