-- Indexing an object. What a name means is asked of the host once, and then kept for its class.

local look_up, assign = ...

-- For each handle, its class's tables of methods, getters, setters and names of state.
local members_of = setmetatable({}, { __mode = "k" })
-- For each handle that has state, that table. The handle keeps it alive.
local states = setmetatable({}, { __mode = "kv" })

local function index(self, name)
  local members = members_of[self]
  local method = members.methods[name]
  if method then return method end
  local getter = members.getters[name]
  if getter then return getter(self) end
  if members.state[name] then
    local state = states[self]
    return state and state[name]
  end
  return look_up(self, name)
end

local function new_index(self, name, value)
  local members = members_of[self]
  local setter = members.setters[name]
  if setter then return setter(self, value) end
  local state = members.state[name] and states[self]
  if state then
    state[name] = value
  else
    assign(self, name, value)
  end
end

return index, new_index, members_of, states
