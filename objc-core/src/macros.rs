//! The function-like macros. Each hands `$crate` to the code that expands it, so that it works
//! under any name for this crate.

/// Sends a message, and panics at the caller's location if it cannot be delivered.
///
/// | Form | Meaning |
/// |-|-|
/// | `msg_send![dog, speak]` | No arguments. |
/// | `msg_send![dog, fetch: "ball", times: 2]` | The selector `fetch:times:`. |
/// | `msg_send![any, age => u32]` | A written result type. `=> ()` discards any result. |
/// | `msg_send![any, fetch: "ball", times: 2; fn(&str, u32) -> usize]` | A written signature. |
/// | `msg_send![any, (selector): a, b]` | A [`Sel`](crate::Sel) that is known only at run time. |
/// | `msg_send![super(self), speak]` | The superclass's method; `super(class)` in a class method. |
///
/// The receiver is an [`Id`](crate::Id), a [`Weak`](crate::Weak), a reference to an object, a
/// [`Class`](crate::Class), or an `Option` of one. It is borrowed, and it and the arguments are
/// evaluated once, left to right. A send to nil gives the result's `Default`, and so cannot ask for
/// an `Id`, whose default is a new object: ask for an `Option` of one.
///
/// Where the receiver's type declares the message, the compiler checks it and coerces the arguments
/// as in a method call. Otherwise the send is *untyped*: the types of the arguments and the result
/// are compared with the method's before it runs, and nothing is coerced, except that an object
/// passes wherever its class is a kind of the declared one.
///
/// An untyped argument is an owned value, a `&T`, a `&mut T` or an `Option` of one, and an untyped
/// result is owned. For other borrows, write the signature; an elided lifetime in its result is the
/// receiver's.
///
/// ```
/// use objc_core::prelude::*;
///
/// #[objc_class]
/// #[derive(Default)]
/// struct Dog { base: Object }
///
/// #[objc_methods]
/// impl Dog {
///     fn fetch(&self, thing: &str, times: u32) -> usize { thing.len() * times as usize }
/// }
///
/// let dog = Id::new(Dog::default());
/// assert_eq!(msg_send![dog, fetch: "ball", times: 2], 8);
///
/// let any: Id<Object> = Id::upcast(dog);
/// assert_eq!(msg_send![any, fetch: "ball", times: 2u32 => usize], 8);
/// assert_eq!(msg_send![None::<Id<Dog>>, fetch: "ball", times: 2], 0);
/// ```
#[doc(alias("objc_msgSend", "objc_msgSendSuper"))]
#[macro_export]
macro_rules! msg_send {
    ($($message:tt)*) => { $crate::__private::expand_send!($crate send $($message)*) };
}

/// As [`msg_send!`], but returns a [`SendError`](crate::SendError) where that would panic, and for
/// a nil receiver.
///
/// ```
/// use objc_core::prelude::*;
///
/// let outcome = try_msg_send![Id::new(Object::new()), fly => ()];
/// assert!(outcome.unwrap_err().to_string().starts_with("-[Object fly]: unrecognized selector"));
/// ```
#[macro_export]
macro_rules! try_msg_send {
    ($($message:tt)*) => { $crate::__private::expand_send!($crate try_send $($message)*) };
}

/// Writes a message as for [`msg_send!`], and keeps it as a [`KeptInvocation`](crate::KeptInvocation)
/// instead of sending it. Where the receiver's type declares it, the compiler checks it.
///
/// The result is an error if an argument cannot be [kept](crate::Invocation::keep). Invoking it is
/// an ordinary send, so `super(self)` means `self` here.
///
/// ```
/// use objc_core::prelude::*;
///
/// #[objc_class]
/// #[derive(Default)]
/// struct Note { base: Object, #[property] text: Ivar<String> }
///
/// let note = Id::new(Note::default());
/// let undo = invocation![note, set_text: note.text()]?.weakly();
/// note.set_text("draft".into());
/// undo.invoke()?;
/// assert_eq!(note.text(), "");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "prepareWithInvocationTarget")]
#[macro_export]
macro_rules! invocation {
    ($($message:tt)*) => { $crate::__private::expand_send!($crate keep $($message)*) };
}

/// The [`Sel`](crate::Sel) with the given name: `sel!(speak)`, `sel!(fetch:times:)` or
/// `sel!("fetch:times:")`. It is interned once.
#[doc(alias = "@selector")]
#[macro_export]
macro_rules! sel {
    ($($name:tt)*) => { $crate::__private::expand_sel!($crate $($name)*) };
}

/// Makes an [`Imp`](crate::Imp), a method's body, from a closure or a function.
///
/// | Form | Meaning |
/// |-|-|
/// | `imp!(\|dog: &Dog, times: u32\| -> usize { ... })` | An instance method. |
/// | `imp!(\|class: Class\| -> String { ... })` | A class method. |
/// | `imp!(bark as fn(&Dog, u32) -> usize)` | A function. |
///
/// Every parameter needs its type, and so does a result other than `()`. An elided lifetime in the
/// result is the receiver's; name others with `for<'a>`. The closure captures by move, and its
/// captures must be `'static`. They must be `Send + Sync` too, except in an interception of a local
/// object or for one thread. Inside it, [`original!`](crate::original) and
/// [`current_selector!`](crate::current_selector) are available.
///
/// ```
/// use objc_core::prelude::*;
///
/// let greeting = String::from("hello");
/// let class = ClassBuilder::new("Greeter", Class::of::<Object>())?.register()?;
/// class.add_method(sel!(greet:), imp!(|_: &Object, name: &str| -> String {
///     format!("{greeting}, {name} ({})", current_selector!())
/// }))?;
/// assert_eq!(msg_send![class.instantiate()?, greet: "Rex" => String], "hello, Rex (greet:)");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "imp_implementationWithBlock")]
#[macro_export]
macro_rules! imp {
    ($($body:tt)*) => { $crate::__private::expand_imp!($crate $($body)*) };
}

/// Inside [`imp!`] or a category's `#[wraps]` method: calls the next in line, with the same receiver
/// and the given arguments.
///
/// In an interception that is the next older one, and then the method. In a body that replaced
/// another, it is the body that was replaced. In one that overrides an inherited method, it is
/// whatever the superclass has at the time of the call.
///
/// # Panics
/// If there is nothing next in line and the message is not forwarded.
#[doc(alias = "super")]
#[macro_export]
macro_rules! original {
    (@in_imp $original:ident $context:ident $($arguments:tt)*) => {
        $original($context, $($arguments)*)
    };
    (@in_wrapper $original:ident $($arguments:tt)*) => {
        $original($($arguments)*)
    };
    ($($arguments:tt)*) => {
        ::core::compile_error!("`original!` works only when written directly inside `imp!` or a category's `#[wraps]` method; in any other method, use `msg_send![super(self), ...]`")
    };
}

/// Inside [`imp!`]: the [`Sel`](crate::Sel) that was sent.
#[doc(alias = "_cmd")]
#[macro_export]
macro_rules! current_selector {
    (@in_imp $original:ident $context:ident) => {
        $context.selector()
    };
    ($(@in_wrapper $original:ident)?) => {
        ::core::compile_error!("`current_selector!` works only when written directly inside `imp!`")
    };
}
