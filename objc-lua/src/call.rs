//! Calls from Lua to methods.

use std::mem::ManuallyDrop;
use std::rc::Rc;

use mlua::{Function, MultiValue, UserDataRef, Value as LuaValue, Variadic};
use objc_core::{Argument, Class, Object, Sel, SendError, SendErrorKind, Signature, Value};
use smallvec::SmallVec;

use crate::access;
use crate::convert::{read_as, scalar};
use crate::error::fail;
use crate::handles::{Handle, object_of};
use crate::runtime::{Link, Runtime, function};

/// A method that scripts may call.
#[derive(Clone, Copy)]
pub(crate) struct Target(objc_core::Function);

/// What one name means for one object: a method for each number of arguments that it takes.
pub(crate) struct Overloads {
    name: String,
    class: Class,
    targets: Vec<Target>,
}

impl Overloads {
    /// `None` if the object has no such method that scripts may call.
    pub(crate) fn find(object: &Object, name: &str) -> Option<Self> {
        let selectors = access::selectors_named(name).filter(|&it| !access::is_reserved(it));
        let targets: Vec<_> = selectors
            .filter_map(|wanted| {
                let count = access::argument_count(wanted.name());
                let (selector, signature) = object.find_call(wanted.name(), count).ok()?;
                (selector == wanted).then_some(Target::new(selector, signature))
            })
            .collect();
        (!targets.is_empty()).then(|| Self { name: name.into(), class: object.class(), targets })
    }

    /// As [`find`](Self::find), among the methods that `class` itself has or inherits.
    pub(crate) fn of_class(class: Class, name: &str) -> Option<Self> {
        let selectors = access::selectors_named(name).filter(|&it| access::is_open(class, it));
        let targets: Vec<_> = selectors.flat_map(|selector| Target::of(class, selector)).collect();
        (!targets.is_empty()).then(|| Self { name: name.into(), class, targets })
    }

    /// Whether these are the class's methods, and not one object's or a forwarding target's.
    pub(crate) fn is_for_whole_class(&self) -> bool {
        self.targets.iter().all(|it| self.class.method_signature(it.selector()).is_some())
    }

    /// The method for `count` arguments. As in Lua, those that are left out are nil.
    #[inline]
    pub(crate) fn choose(&self, count: usize) -> mlua::Result<&Target> {
        if let [only] = &self.targets[..]
            && count <= only.signature().parameters().len()
        {
            return Ok(only);
        }
        self.choose_among_several(count)
    }

    fn choose_among_several(&self, count: usize) -> mlua::Result<&Target> {
        let mut fitting =
            self.targets.iter().filter(|it| it.signature().parameters().len() == count);
        match (fitting.next(), fitting.next()) {
            (Some(target), None) => Ok(target),
            (Some(first), Some(second)) => fail(format_args!(
                "both `{0}` and `{1}` fit; name one, as in `object[\"{0}\"](object, ...)`",
                first.selector(),
                second.selector()
            )),
            (None, _) => {
                let counts = self.targets.iter().map(|it| it.signature().parameters().len());
                let counts: Vec<_> = counts.map(|count| count.to_string()).collect();
                let counts = counts.join(" or ");
                fail(format_args!("`{}` takes {counts} argument(s), not {count}", self.name))
            }
        }
    }

    #[inline(always)]
    fn call(
        &self,
        runtime: &Runtime,
        receiver: &Object,
        arguments: &[LuaValue],
    ) -> mlua::Result<LuaValue> {
        runtime.apply_definitions_so_far()?;
        if receiver.class() != self.class {
            return self.call_on_other_class(runtime, receiver, arguments);
        }
        send(runtime, receiver, self.choose(arguments.len())?, arguments)
    }

    /// A script can take the function from one object and call it with any other.
    #[cold]
    fn call_on_other_class(
        &self,
        runtime: &Runtime,
        receiver: &Object,
        arguments: &[LuaValue],
    ) -> mlua::Result<LuaValue> {
        runtime.check_exposed(receiver)?;
        let Some(overloads) = Self::find(receiver, &self.name) else {
            return fail(access::unknown_member(receiver.class(), &self.name));
        };
        send(runtime, receiver, overloads.choose(arguments.len())?, arguments)
    }

    /// The function for `object:name(...)`.
    pub(crate) fn into_method(self, runtime: &Rc<Runtime>) -> mlua::Result<Function> {
        // One more parameter than the method has finds surplus arguments, and costs less than a list.
        macro_rules! taking {
            ($($argument:ident)*) => {
                function(&runtime.lua, &Link::to(runtime), move |runtime, arguments| {
                    let (receiver, $($argument,)* surplus): (
                        UserDataRef<Handle>,
                        $(taking!(@type $argument),)*
                        LuaValue,
                    ) = arguments;
                    let arguments = [$($argument),*];
                    if !surplus.is_nil() {
                        let (name, count) = (&self.name, arguments.len());
                        return fail(format_args!("`{name}` takes only {count} argument(s)"));
                    }
                    self.call(runtime, receiver.get(), &arguments)
                })
            };
            (@type $argument:ident) => { LuaValue };
        }
        match self.targets[..] {
            [only] if only.signature().parameters().is_empty() => taking!(),
            [only] if only.signature().parameters().len() == 1 => taking!(first),
            [only] if only.signature().parameters().len() == 2 => taking!(first second),
            _ => function(&runtime.lua, &Link::to(runtime), move |runtime, arguments| {
                let (receiver, arguments): (UserDataRef<Handle>, Variadic<LuaValue>) = arguments;
                self.call(runtime, receiver.get(), &arguments)
            }),
        }
    }

    /// The function for `Class:name(...)` and `Class.name(...)`.
    pub(crate) fn into_class_method(
        self,
        runtime: &Rc<Runtime>,
        class: Class,
    ) -> mlua::Result<Function> {
        function(&runtime.lua, &Link::to(runtime), move |runtime, arguments| {
            self.call(runtime, &class, without_class(class, arguments).make_contiguous())
        })
    }
}

/// The arguments of a class method, whether it was called with a dot or a colon.
pub(crate) fn without_class(class: Class, mut arguments: MultiValue) -> MultiValue {
    if arguments.front().and_then(object_of).is_some_and(|first| first.is(&class)) {
        arguments.pop_front();
    }
    arguments
}

impl Target {
    pub(crate) fn new(selector: Sel, signature: &'static Signature) -> Self {
        Self(objc_core::Function::new(selector, signature))
    }

    pub(crate) fn selector(&self) -> Sel {
        self.0.selector()
    }

    #[inline]
    pub(crate) fn signature(&self) -> &'static Signature {
        self.0.signature()
    }

    /// Raises `error`, and counts arguments as Lua does if one of them is the cause.
    #[cold]
    fn explain(
        &self,
        runtime: &Runtime,
        arguments: &[LuaValue],
        error: &SendError,
    ) -> mlua::Result<LuaValue> {
        if error.kind() == SendErrorKind::Mismatch {
            self.call_with(runtime, arguments, |_| Ok(Value::Nil))?;
        }
        fail(error)
    }

    /// The method of `class` for `selector`, which it is known to have.
    pub(crate) fn of(class: Class, selector: Sel) -> mlua::Result<Self> {
        match class.method_signature(selector) {
            Some(signature) => Ok(Self::new(selector, signature)),
            None => fail(access::unknown_member(class, selector.name())),
        }
    }

    /// The function that reads a property. Scripts never get hold of it, so the receiver fits.
    pub(crate) fn into_getter(self, runtime: &Rc<Runtime>) -> mlua::Result<Function> {
        function(&runtime.lua, &Link::to(runtime), move |runtime, this: UserDataRef<Handle>| {
            send(runtime, this.get(), &self, &[])
        })
    }

    /// As [`into_getter`](Self::into_getter), for setting.
    pub(crate) fn into_setter(self, runtime: &Rc<Runtime>) -> mlua::Result<Function> {
        let set = move |runtime: &Rc<Runtime>, (this, value): (UserDataRef<Handle>, LuaValue)| {
            send(runtime, this.get(), &self, &[value]).map(drop)
        };
        function(&runtime.lua, &Link::to(runtime), set)
    }

    /// `arguments` as values, one for each parameter.
    #[inline]
    pub(crate) fn values(
        self,
        runtime: &Runtime,
        arguments: &[LuaValue],
    ) -> mlua::Result<SmallVec<Value, 4>> {
        let mut values = SmallVec::new();
        for (index, ty) in self.signature().parameters().iter().enumerate() {
            let mut value = runtime.to_rust(arguments.get(index).unwrap_or(&LuaValue::Nil))?;
            read_as(&mut value, ty);
            values.push(value);
        }
        Ok(values)
    }

    /// Converts `arguments`, lends them to `deliver`, and converts what that returns.
    #[inline]
    pub(crate) fn call_with(
        self,
        runtime: &Runtime,
        arguments: &[LuaValue],
        deliver: impl FnOnce(&mut [Argument<'_>]) -> Result<Value, SendError>,
    ) -> mlua::Result<LuaValue> {
        let values = self.values(runtime, arguments)?;
        let mut typed = SmallVec::<Argument<'_>, 4>::new();
        for (index, (value, ty)) in values.iter().zip(self.signature().parameters()).enumerate() {
            typed.push(value.to_argument(ty).or_else(|reason| {
                let name = access::lua_name(self.selector());
                fail(format_args!("argument {} of `{name}`: {reason}", index + 1))
            })?);
        }
        runtime.to_lua(&deliver(&mut typed).or_else(fail)?)
    }
}

#[inline(always)]
pub(crate) fn send(
    runtime: &Runtime,
    receiver: &Object,
    target: &Target,
    arguments: &[LuaValue],
) -> mlua::Result<LuaValue> {
    let outcome = match (arguments, target.signature().parameters().len()) {
        ([], 0) => target.0.call(receiver, &[]),
        ([only], 1) if let Some(value) = scalar(only) => {
            // A scalar has nothing to drop, but finding that out takes a call.
            target.0.call(receiver, &*ManuallyDrop::new([value]))
        }
        _ => target.0.call(receiver, &target.values(runtime, arguments)?),
    };
    match outcome {
        Ok(result) => runtime.result_to_lua(result),
        Err(error) => target.explain(runtime, arguments, &error),
    }
}
