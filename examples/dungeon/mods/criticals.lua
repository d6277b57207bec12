-- A rule that is ordered against another: one blow in six does double damage.

-- Being after the shield, this sees the blow first, so a 3 becomes 3 * 2 - 1.
-- With `objc.before`, it would be (3 - 1) * 2.
objc.after("shield")

local ONE_IN = 6

objc.wrap(objc.Creature, "damage", function(original, self, points)
  if dungeon:roll(ONE_IN) == 1 then
    dungeon:say("A critical hit!")
    points = points * 2
  end
  return original(self, points)
end)
