-- Appends an opinion to an entry's JSON list of them, and makes the entry pending.
local held = get(K.OPINIONS, A.id)
local start = held == '' and '[' or string.sub(held, 1, -2) .. ','
redis.call('HSET', K.OPINIONS, A.id, start .. A.opinion .. ']')
make_pending({A.id}, next_sequence())
return 1
