-- A new monster. Change its glyph or strength and save: the ogres on the screen change too.

local Ogre = objc.class("Ogre", objc.Monster)

function Ogre:glyph() return "O" end
function Ogre:color() return "Red" end
function Ogre:max_health() return 14 end
function Ogre:strength() return 7 end

-- Ogres are slow. `is_resting` is this ogre's own state, which survives a reload.
function Ogre:act(dungeon)
  self.is_resting = not self.is_resting
  if not self.is_resting then
    objc.super(Ogre, self):act(dungeon)
  end
end

objc.wrap(objc.Dungeon, "populate", function(original, self, depth)
  local entities = original(self, depth)
  for _ = 1, (depth + 1) // 2 do
    table.insert(entities, Ogre.new{})
  end
  return entities
end)
