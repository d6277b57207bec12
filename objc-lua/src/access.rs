//! Which methods scripts may reach, and under which names.

use objc_core::{Class, Method, Object, Origin, Sel};

/// The methods of the root class that scripts may use. Its others read keys, forward messages or
/// steer the runtime, and so would lead past what the host exposed.
const OPEN_ROOT_METHODS: [&str; 3] = ["description", "is_kind_of:", "is_member_of:"];

/// Whether `selector` is one of the runtime's own that scripts may neither send nor define.
pub(crate) fn is_reserved(selector: Sel) -> bool {
    // A metaclass has the root's instance methods too.
    let root_method = Class::of::<Object>().metaclass().method(selector);
    root_method.is_some_and(|method| method.origin() == Origin::Class)
        && !OPEN_ROOT_METHODS.contains(&selector.name())
}

/// What a script calls the method: the first keyword of its selector.
pub(crate) fn lua_name(selector: Sel) -> &'static str {
    selector.name().split(':').next().unwrap_or_default()
}

pub(crate) fn argument_count(selector: &str) -> usize {
    selector.matches(':').count()
}

/// The selectors that `name` may stand for, which is a first keyword or a whole selector.
pub(crate) fn selectors_named(name: &str) -> impl Iterator<Item = Sel> {
    Sel::lookup(name).into_iter().chain(Sel::with_keyword(name))
}

pub(crate) fn is_open(class: Class, selector: Sel) -> bool {
    class.method_signature(selector).is_some() && !class.hides(selector) && !is_reserved(selector)
}

/// The methods of `class`, own and inherited, that scripts may use.
pub(crate) fn open_methods(class: Class) -> Vec<Method> {
    let mut methods = class.all_methods();
    methods.retain(|method| is_open(class, method.selector()));
    methods
}

/// The getter of the property `name`, if scripts may read it.
pub(crate) fn getter(class: Class, name: &str) -> Option<Sel> {
    Sel::lookup(name).filter(|&getter| is_open(class, getter) && class.property(name).is_some())
}

/// The setter of the property `name`, if scripts may use it.
pub(crate) fn setter(class: Class, name: &str) -> Option<Sel> {
    getter(class, name)?;
    Sel::lookup_setter(name).filter(|&setter| is_open(class, setter))
}

/// The message for a `name` that `class` has not, or keeps to itself.
pub(crate) fn unknown_member(class: Class, name: &str) -> String {
    if selectors_named(name).any(|selector| class.hides(selector)) {
        return format!("`{name}` of `{class}` is not `pub`, so mods cannot use it");
    }
    let known = open_methods(class).into_iter().map(|method| lua_name(method.selector()));
    let hint = crate::error::suggestion(name, known.chain(class.is_metaclass().then_some("new")));
    format!("`{class}` has no method or property `{name}`{hint}")
}
