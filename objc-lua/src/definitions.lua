---@meta
-- What the host exposes to mods, for the Lua language server. This file is generated.

objc = {}

--- Puts this mod outside another: it sees calls first and results last.
---@param name string
function objc.after(name) end

--- Puts this mod inside another.
---@param name string
function objc.before(name) end

--- Defines a subclass, whose objects may have state of their own.
---@generic T
---@param name string
---@param superclass T
---@return T
function objc.class(name, superclass) end

--- Defines a class method.
---@generic T
---@param class T
---@param name string
---@param body fun(class: T, ...): any
function objc.class_method(class, name, body) end

--- The class of an object, or nil for anything else.
---@generic T
---@param object T
---@return T?
function objc.class_of(object) end

--- Calls `observer` after each change to a property or a path of properties.
---@param object any
---@param path string
---@param observer fun(old: any, new: any)
---@return fun() stop
function objc.observe(object, path, observer) end

--- In a method of `class`, reaches the methods that it overrides.
---@generic T
---@param class any
---@param self T
---@return T
function objc.super(class, self) end

--- Runs `wrapper` in front of a method.
---@generic T
---@param class T
---@param name string
---@param wrapper fun(original: function, self: T, ...): any
function objc.wrap(class, name, wrapper) end
