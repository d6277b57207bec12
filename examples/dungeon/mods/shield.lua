-- A rule: the hero's shield takes a point off every blow.

local BLOCKED = 1

objc.wrap(objc.Creature, "damage", function(original, self, points)
  if self == dungeon.hero then
    points = points - BLOCKED
  end
  return original(self, points)
end)
