-- Ends questions, and has the entries that wait for them judged again. Those of a failed one are remembered.
-- An opinion is stored only if the switch has not been turned since it was asked for. Returns 0 if it has.
even_when_full()
if A.opinion then
  if redis.call('LLEN', K.AI_TURNS) ~= A.switch then return 0 end
  add_opinion(A.id, A.opinion)
end
local sequence = next_sequence()
for _, ask in ipairs(A.asks) do
  redis.call('ZREM', K.ASKS, ask)
  make_pending(redis.call('SMEMBERS', K.WAITING .. ask), sequence)
  if A.failure then
    redis.call('HSET', K.UNANSWERED, ask, A.failure)
  else
    redis.call('HDEL', K.UNANSWERED, ask)
    redis.call('DEL', K.WAITING .. ask)
  end
end
return 1
