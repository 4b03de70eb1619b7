-- Turns the model's switch. The basis moves too, which refuses whatever was worked out before the turn.
even_when_full()
if redis.call('TYPE', K.AI_TURNS).ok ~= 'list' then redis.call('DEL', K.AI_TURNS) end
redis.call('RPUSH', K.AI_TURNS, A.turn)
if get(K.META, 'basis') ~= '' then redis.call('HSET', K.META, 'basis', next_sequence()) end
return publish(A.event)
