-- Makes entries pending. With `split`, each gets a packet of its own in place of the packets given.
even_when_full()
if A.split then
  for _, id in ipairs(A.ids) do enqueue({id}) end
  acknowledge(A.packets)
else
  make_pending(A.ids, next_sequence())
end
return 1
