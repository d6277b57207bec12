-- The standard library as mods see it. Each function here is Lua's own, unless that could run for
-- long without executing an instruction, swallow the error that stops a script, or reach what mods
-- share. Returns the function that makes a mod's globals, and the methods of strings.

local host, given = ...
local charge, rehearse, find_text = host.charge, host.rehearse, host.find_text

local host_globals, host_string = _G, string
local error, next, pcall, rawget, select, type = error, next, pcall, rawget, select, type
local getmetatable, setmetatable, load, tostring = getmetatable, setmetatable, load, tostring
local tointeger = math.tointeger

local function pick(library, names)
  local picked = {}
  for name in host_string.gmatch(names, "%S+") do picked[name] = library[name] end
  return picked
end

local function copy(from, into)
  for name, value in next, from do into[name] = value end
  return into
end

local base = pick(_G, [[_VERSION assert error ipairs next pairs rawequal rawget rawlen rawset select
  tonumber tostring type]])
local libraries = {
  coroutine = pick(coroutine, "close create isyieldable resume running status wrap yield"),
  math = pick(math, [[abs acos asin atan ceil cos deg exp floor fmod frexp huge ldexp log max maxinteger
    min mininteger modf pi rad random sin sqrt tan tointeger type ult]]),
  string = pick(string, [[byte char find format gmatch gsub len lower match pack packsize rep reverse sub
    unpack upper]]),
  table = pick(table, "concat create insert move pack remove sort unpack"),
  utf8 = pick(utf8, "char charpattern codepoint codes len offset"),
  objc = host.objc,
}
local coroutine, string, table = libraries.coroutine, libraries.string, libraries.table

local function expect(value, wanted, position, name)
  if type(value) ~= wanted then
    error(("bad argument #%d to '%s' (%s expected, got %s)"):format(position, name, wanted, type(value)), 3)
  end
end

-- Errors

-- Passes on the results of a protected call, unless the script has reached a limit.
local function caught(ok, ...)
  if ok then return ok, ... end
  charge(host.cost_of_error)
  local problem = ...
  return ok, type(problem) == "userdata" and host.error_text(problem) or problem
end

function base.pcall(...) return caught(pcall(...)) end

-- Lua would run the handler inside the check that stopped the script, where nothing is counted.
function base.xpcall(body, handler, ...)
  expect(handler, "function", 2, "xpcall")
  local function handle(ok, ...)
    if ok then return ok, ... end
    return false, (select(2, caught(pcall(handler, (...)))))
  end
  return handle(caught(pcall(body, ...)))
end

-- Coroutines

local create, resume, close, wrap = coroutine.create, coroutine.resume, coroutine.close, coroutine.wrap
local running = coroutine.running

local function unprotect(ok, ...)
  if ok then return ... end
  error((...), 0)
end

-- A coroutine that dies in a check would run its `__close` handlers uncounted, so it unwinds first.
-- It also starts a count of its own, and may end before the first check.
local function counted(body)
  charge(host.cost_of_coroutine)
  return function(...) return unprotect(pcall(body, ...)) end
end

function coroutine.create(body)
  expect(body, "function", 1, "create")
  return create(counted(body))
end

function coroutine.wrap(body)
  expect(body, "function", 1, "wrap")
  local continue = wrap(counted(body))
  return function(...) return unprotect(caught(pcall(continue, ...))) end
end

function coroutine.resume(...) return caught(resume(...)) end

-- Closing the running coroutine would jump out of the host's frames.
function coroutine.close(thread)
  expect(thread, "thread", 1, "close")
  if thread == running() then error("cannot close a running coroutine", 2) end
  return caught(close(thread))
end

-- The running coroutine may be the host's, which a mod must not get hold of.
coroutine.running = nil

-- Metatables

function base.getmetatable(value)
  if type(value) == "table" then return getmetatable(value) end
  return nil
end

function base.setmetatable(value, metatable)
  if type(metatable) == "table" and rawget(metatable, "__gc") ~= nil then
    error("a mod cannot use `__gc`, since no limit holds in a finalizer; use `__close`", 2)
  end
  return (setmetatable(value, metatable))
end

function base.collectgarbage(option)
  if option == "count" then return host.used_memory() / 1024 end
  if option ~= nil and option ~= "collect" then
    error('a mod can use `collectgarbage` only to "collect" or "count"', 2)
  end
  host.collect()
  return 0
end

-- Strings

local find, match, gmatch, gsub, rep = string.find, string.match, string.gmatch, string.gsub, string.rep

function string.find(text, pattern, start, plain)
  if plain or (type(pattern) == "string" and not find(pattern, "[%^$*+?.(%[%%-]")) then
    return find_text(text, pattern, start)
  end
  rehearse(text, pattern, start, 1, true)
  return find(text, pattern, start)
end

function string.match(text, pattern, start)
  rehearse(text, pattern, start, 1, true)
  return match(text, pattern, start)
end

function string.gmatch(text, pattern, start)
  rehearse(text, pattern, start, nil, false)
  return gmatch(text, pattern, start)
end

function string.gsub(text, pattern, replacement, most)
  -- Each match reads the whole replacement, even if that adds nothing to the result.
  rehearse(text, pattern, 1, most, true, type(replacement) == "string" and #replacement or 0)
  return gsub(text, pattern, replacement, most)
end

function string.rep(text, count, separator)
  if text == "" and (separator == nil or separator == "") and tointeger(count) then return "" end
  local result = rep(text, count, separator)
  if #result > 1024 then charge(#result // 64) end
  return result
end

-- Tables. A length may be huge for a small table, and `__len` may answer differently each time.

local concat, insert, move, sort = table.concat, table.insert, table.move, table.sort

local function charge_range(first, last)
  first, last = tointeger(first), tointeger(last)
  if first and last and last + 0.0 - first > 16 then charge(last + 0.0 - first) end
end

function table.move(from, first, last, ...)
  charge_range(first, last)
  return move(from, first, last, ...)
end

function table.concat(list, separator, first, last)
  expect(list, "table", 1, "concat")
  first, last = first or 1, last or #list
  charge_range(first, last)
  return concat(list, separator, first, last)
end

local function position_in(position, last, name)
  position = tointeger(position)
  if not position or position < 1 or position > last then
    error(("bad argument #2 to '%s' (position out of bounds)"):format(name), 3)
  end
  return position
end

function table.insert(list, ...)
  if select("#", ...) ~= 2 then return insert(list, ...) end
  expect(list, "table", 1, "insert")
  local length, position, value = #list, ...
  position = position_in(position, length + 1, "insert")
  charge_range(position, length)
  move(list, position, length, position + 1)
  list[position] = value
end

function table.remove(list, position)
  expect(list, "table", 1, "remove")
  local length = #list
  position = (position == nil or position == length) and length or position_in(position, length + 1, "remove")
  local value = list[position]
  if position < length then
    charge_range(position, length)
    move(list, position + 1, length, position)
    position = length
  end
  list[position] = nil
  return value
end

-- Comparing in Lua has each comparison counted.
function table.sort(list, less)
  if less == nil then return sort(list, function(a, b) return a < b end) end
  expect(less, "function", 2, "sort")
  return sort(list, function(a, b) return less(a, b) end)
end

function base.print(...)
  local words = { ... }
  for index = 1, select("#", ...) do words[index] = tostring(words[index]) end
  host.print(concat(words, "\t"))
end

-- Globals

-- The host's globals show through a mod's, except for Lua's own.
local withheld = { _G = true, load = true }
for _, name in next, host.withheld do withheld[name] = true end
copy(base, withheld)
copy(libraries, withheld)

local function host_global(_, name)
  if not withheld[name] then return rawget(host_globals, name) end
end

local function new_globals()
  local globals = copy(base, {})
  for name, library in next, libraries do globals[name] = copy(library, {}) end
  setmetatable(globals.objc, { __metatable = false, __index = host.class_named })
  globals._G = globals

  function globals.load(text, _, _, ...)
    expect(text, "string", 1, "load")
    if #text > 65536 then return nil, "a mod can load no more than 64 KiB of text" end
    charge(#text)
    if select("#", ...) == 0 then return load(text, "=(load)", "t", globals) end
    return load(text, "=(load)", "t", (...))
  end

  -- Locked, so that the host runs none of the mod's code by reading a global.
  return setmetatable(copy(given, globals), { __index = host_global, __metatable = false })
end

-- All strings share their methods. What else the host's `string` has is for the host alone.
local string_methods = setmetatable(copy(string, {}), {
  __index = function(_, name)
    if not host.is_in_mod() then return host_string[name] end
  end,
})

return new_globals, string_methods
