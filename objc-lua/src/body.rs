//! Calls from Rust to the functions of scripts, and from those on to the original.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::{Rc, Weak};

use mlua::{Function, MultiValue, Value as LuaValue};
use objc_core::{Class, DynamicCall, Imp, Object, Sel, SendError, Signature, ThreadBound, Value};
use scoped_tls_hkt::scoped_thread_local;

use crate::access;
use crate::call::Target;
use crate::convert::read_as;
use crate::error::{fail, message_and_traceback, panic_message};
use crate::handles::object_of;
use crate::runtime::{Link, Runtime, function};
use crate::script::Script;

type Outcome = Result<Value, Box<dyn Error + Send + Sync>>;

/// A Lua function as the body of a method.
pub(crate) struct Body {
    runtime: Weak<Runtime>,
    script: Weak<Script>,
    class: Class,
    function: Function,
    /// What a wrapper gets as its first argument.
    original: Option<Function>,
}

/// The message that a [`Body`] has in hand. This hides the lifetime of its `DynamicCall`.
trait Message {
    fn receiver(&self) -> &Object;
    fn target(&self) -> Target;
    fn original(&self, arguments: &[Value]) -> Result<Value, SendError>;
}

impl Message for DynamicCall<'_> {
    fn receiver(&self) -> &Object {
        self.receiver()
    }

    fn target(&self) -> Target {
        Target::new(self.selector(), self.signature())
    }

    fn original(&self, arguments: &[Value]) -> Result<Value, SendError> {
        self.original(arguments)
    }
}

/// One running call of a [`Body`].
struct Frame<'a> {
    body: &'a Body,
    message: &'a dyn Message,
    /// What the original panicked with, when it last ran.
    panic: Cell<Option<Box<dyn Any + Send>>>,
    /// What the script was told when the original last failed.
    failure: RefCell<Option<String>>,
}

scoped_thread_local!(static INNERMOST: for<'a> &'a Frame<'a>);

impl Body {
    pub(crate) fn imp(
        runtime: &Rc<Runtime>,
        script: &Rc<Script>,
        class: Class,
        signature: &'static Signature,
        function: Function,
        is_wrapper: bool,
    ) -> mlua::Result<Imp> {
        let original = is_wrapper.then(|| original_for(runtime, &function)).transpose()?;
        let name = script.name.clone();
        let (runtime, script) = (Rc::downgrade(runtime), Rc::downgrade(script));
        let body = ThreadBound::new(Self { runtime, script, class, function, original });
        Ok(Imp::dynamic(signature, move |call| match body.get() {
            Some(body) => body.run(call),
            None => Err(format!("the mod `{name}` runs only on the thread that loaded it").into()),
        }))
    }

    #[inline]
    fn run(&self, call: &DynamicCall<'_>) -> Outcome {
        let (Some(runtime), Some(script)) = (self.runtime.upgrade(), self.script.upgrade()) else {
            // The mod was unloaded while the message was on its way.
            return Ok(call.proceed()?);
        };
        let frame = Frame {
            body: self,
            message: call,
            panic: Cell::new(None),
            failure: RefCell::new(None),
        };
        let returned =
            INNERMOST.set(&frame, || runtime.enter(&script, || self.call_function(&runtime, call)));
        returned.or_else(|error| frame.recover(&runtime, &script, call, &error))
    }

    #[inline]
    fn call_function(&self, runtime: &Runtime, call: &DynamicCall<'_>) -> mlua::Result<Value> {
        let receiver = runtime.handles.handle(&runtime.lua, call.receiver())?;
        let returned: LuaValue = match (&self.original, call.arguments()) {
            (None, []) => self.function.call(receiver)?,
            (None, [only]) => self.function.call((receiver, runtime.to_lua(only)?))?,
            (original, arguments) => {
                let mut all = MultiValue::with_capacity(arguments.len() + 2);
                all.extend(original.clone().map(LuaValue::Function));
                all.push_back(receiver);
                for argument in arguments {
                    all.push_back(runtime.to_lua(argument)?);
                }
                self.function.call(all)?
            }
        };
        if call.signature().result().is::<()>() {
            return Ok(Value::Nil);
        }
        let mut result = runtime.to_rust(&returned)?;
        read_as(&mut result, call.signature().result());
        call.check_result(&result).or_else(|reason| {
            fail(format_args!("the result of `{}`: {reason}", access::lua_name(call.selector())))
        })?;
        Ok(result)
    }
}

impl Frame<'_> {
    /// Finishes the call as if the body, which has failed, were not there.
    #[cold]
    fn recover(
        &self,
        runtime: &Runtime,
        script: &Script,
        call: &DynamicCall<'_>,
        error: &mlua::Error,
    ) -> Outcome {
        let function = &self.body.function;
        // A script that only lets the original's failure pass has done nothing wrong.
        let message = message_and_traceback(error).0;
        if !self.failure.take().is_some_and(|failure| message.ends_with(&failure)) {
            runtime.report(script, function, error);
        }
        if let Some(payload) = self.panic.take() {
            resume_unwind(payload);
        }
        match call.last_outcome().unwrap_or_else(|| call.proceed()) {
            Err(missing) if missing.kind() == objc_core::SendErrorKind::Unrecognized => {
                Err(script.explain(runtime, Some(function), error).into())
            }
            outcome => Ok(outcome?),
        }
    }

    fn call_original(&self, runtime: &Runtime, arguments: &[LuaValue]) -> mlua::Result<LuaValue> {
        let target = self.message.target();
        let count = target.signature().parameters().len();
        if arguments.len() > count {
            return fail(format_args!("the original takes {count} argument(s) after `self`"));
        }
        let values = target.values(runtime, arguments)?;
        let failure = match catch_unwind(AssertUnwindSafe(|| self.message.original(&values))) {
            Ok(Ok(result)) => {
                self.panic.take();
                return runtime.to_lua(&result);
            }
            Ok(Err(error)) if error.returned().is_some() => error.to_string(),
            Ok(Err(error)) => return fail(error),
            Err(payload) => {
                let message = panic_message(&*payload);
                self.panic.set(Some(payload));
                message
            }
        };
        let error = mlua::Error::runtime(failure);
        self.failure.replace(Some(message_and_traceback(&error).0));
        Err(error)
    }
}

/// Lends `use_frame` the innermost call, if that is one that `is_meant`.
fn with_frame<R>(
    is_meant: impl FnOnce(&Frame<'_>) -> bool,
    use_frame: impl FnOnce(&Frame<'_>) -> R,
) -> Option<R> {
    INNERMOST.is_set().then(|| INNERMOST.with(|frame| is_meant(frame).then(|| use_frame(frame))))?
}

/// The `original` of `wrapper`.
fn original_for(runtime: &Rc<Runtime>, wrapper: &Function) -> mlua::Result<Function> {
    let wrapper = wrapper.to_pointer();
    function(&runtime.lua, &Link::to(runtime), move |runtime, mut arguments: MultiValue| {
        let receiver = arguments.pop_front().as_ref().and_then(object_of);
        let proceed = |frame: &Frame<'_>| {
            if !receiver.is_some_and(|it| it.is(frame.message.receiver())) {
                return fail("`original` takes the wrapper's `self` first: `original(self, ...)`");
            }
            frame.call_original(runtime, arguments.make_contiguous())
        };
        with_frame(|frame| frame.body.function.to_pointer() == wrapper, proceed)
            .unwrap_or_else(|| fail("`original` can be called only while its wrapper runs"))
    })
}

/// Does `objc.super(class, receiver):name(arguments)`.
pub(crate) fn call_super(
    runtime: &Runtime,
    class: Class,
    receiver: &Object,
    name: &str,
    arguments: &[LuaValue],
) -> mlua::Result<LuaValue> {
    let class = if receiver.as_class().is_some() { class.metaclass() } else { class };
    let is_meant = |frame: &Frame<'_>| {
        let is_current = std::ptr::eq(frame.body.runtime.as_ptr(), runtime);
        is_current && frame.body.class == class && frame.message.receiver().is(receiver)
    };
    let call = |frame: &Frame<'_>| {
        let running = frame.message.target();
        let is_named = |it: Sel| name == it.name() || name == access::lua_name(it);
        if is_named(running.selector()) && arguments.len() <= running.signature().parameters().len()
        {
            return frame.call_original(runtime, arguments);
        }
        let Some(superclass) = class.superclass() else {
            return fail(format_args!("`{class}` has no superclass"));
        };
        let Some(overloads) = crate::call::Overloads::of_class(superclass, name) else {
            return fail(access::unknown_member(superclass, name));
        };
        let target = overloads.choose(arguments.len())?;
        target.call_with(runtime, arguments, |typed| {
            receiver.perform_inherited(class, target.selector(), typed)
        })
    };
    with_frame(is_meant, call).unwrap_or_else(|| {
        fail(format_args!("`objc.super({class}, self)` works only in a method of `{class}`"))
    })
}
