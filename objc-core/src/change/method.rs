//! [`Method`]: one method of one class, to look at or to change.

use std::fmt;

use super::install;
use crate::class::Class;
use crate::class::descriptor::Declaration;
use crate::class::imp::{Imp, Origin};
use crate::class::patched::Layer;
use crate::class::refusal::MethodError;
use crate::class::runtime::{self, Runtime};
use crate::types::selector::Sel;
use crate::types::signature::Signature;

/// A method, as seen through the class that it was fetched from.
///
/// [`implementation`](Self::implementation) is always current. The rest describes the method as it
/// was when fetched.
#[derive(Clone, Copy)]
pub struct Method {
    class: Class,
    owner: Class,
    selector: Sel,
    signature: &'static Signature,
    declaration: Option<&'static Declaration>,
    origin: Origin,
    interceptions: usize,
    public: bool,
}

impl Runtime {
    fn method(&self, class: Class, selector: Sel) -> Option<Method> {
        let mut interceptions = 0;
        let (owner, entry, body) = self.entries(class, selector).find_map(|(owner, entry)| {
            interceptions += entry.interceptions.len();
            interceptions += entry.layers().iter().filter_map(Layer::interception).count();
            Some((owner, entry, entry.top_body()?))
        })?;
        Some(Method {
            class,
            owner,
            selector,
            signature: entry.typed.signature,
            declaration: self.entries(owner, selector).find_map(|(_, entry)| entry.declaration),
            origin: body.origin,
            interceptions,
            public: self.is_public(class, selector),
        })
    }

    fn methods(&self, class: Class, selectors: impl Iterator<Item = Sel>) -> Vec<Method> {
        let mut selectors: Vec<_> = selectors.collect();
        selectors.sort_unstable();
        selectors.dedup();
        selectors.into_iter().filter_map(|selector| self.method(class, selector)).collect()
    }
}

impl Class {
    /// The instances' method for `selector`, own or inherited, asking the resolver if need be.
    #[doc(alias = "class_getInstanceMethod")]
    pub fn method(self, selector: Sel) -> Option<Method> {
        self.table().resolve(selector)?;
        runtime::lock().method(self, selector)
    }

    /// The class method for `selector`: short for `self.metaclass().method(selector)`.
    #[doc(alias = "class_getClassMethod")]
    pub fn class_method(self, selector: Sel) -> Option<Method> {
        self.metaclass().method(selector)
    }

    /// The body that instances run for `selector`, interceptions aside, to [call](Imp::call) later.
    /// This counts as a first message, and asks the resolver if need be.
    #[doc(alias("class_getMethodImplementation", "instanceMethodForSelector"))]
    pub fn implementation(self, selector: Sel) -> Option<Imp> {
        self.initialize().ok()?;
        self.method(selector)?.implementation()
    }

    /// This class's own methods, those from categories included, by selector.
    #[doc(alias = "class_copyMethodList")]
    pub fn methods(self) -> Vec<Method> {
        let runtime = runtime::lock();
        let own = runtime[self].methods.iter().filter(|(_, entry)| entry.top_body().is_some());
        runtime.methods(self, own.map(|(&selector, _)| selector))
    }

    /// Every method that instances have, own or inherited, by selector.
    pub fn all_methods(self) -> Vec<Method> {
        let runtime = runtime::lock();
        runtime.methods(self, runtime.selectors(self))
    }

    /// What this class's own blocks and categories declare, `#[dynamic]` methods included, by
    /// selector.
    pub fn declarations(self) -> Vec<&'static Declaration> {
        let runtime = runtime::lock();
        let mut declared: Vec<_> =
            runtime[self].methods.values().filter_map(|entry| entry.declaration).collect();
        declared.sort_unstable_by_key(|declaration| declaration.selector_name());
        declared
    }

    /// The nearest declaration of `selector`, even one with no body. It tells a resolver the types
    /// of a `#[dynamic]` method.
    pub fn declaration(self, selector: Sel) -> Option<&'static Declaration> {
        runtime::lock().entries(self, selector).find_map(|(_, entry)| entry.declaration)
    }
}

impl Method {
    /// The selector.
    #[doc(alias = "method_getName")]
    pub fn selector(&self) -> Sel {
        self.selector
    }

    /// The class that it was fetched from, which is the one that changes apply to.
    pub fn class(&self) -> Class {
        self.class
    }

    /// The class whose own method it is: [`class`](Self::class) or a superclass.
    pub fn owner(&self) -> Class {
        self.owner
    }

    /// The types of the arguments and the result.
    #[doc(alias = "method_getTypeEncoding")]
    pub fn signature(&self) -> &'static Signature {
        self.signature
    }

    /// The nearest declaration in the source; `None` if the selector was added at run time.
    pub fn declaration(&self) -> Option<&'static Declaration> {
        self.declaration
    }

    /// Who supplied the body.
    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// How many class-wide interceptions run before the body, those of patches included.
    pub fn interceptions(&self) -> usize {
        self.interceptions
    }

    /// Whether the method is declared `pub` here or in a superclass, or was added at run time.
    pub fn is_public(&self) -> bool {
        self.public
    }

    /// The current body, interceptions aside; `None` if the method has been removed since.
    #[doc(alias = "method_getImplementation")]
    pub fn implementation(&self) -> Option<Imp> {
        let runtime = runtime::lock();
        let mut entries = runtime.entries(self.class, self.selector);
        entries.find_map(|(owner, entry)| entry.linked_body(owner, self.selector))
    }

    /// As [`Class::replace_method`] on the class that this was fetched from.
    ///
    /// # Errors
    /// If `imp` has the wrong signature or was written for another class.
    #[doc(alias = "method_setImplementation")]
    pub fn set_implementation(&self, imp: Imp) -> Result<Option<Imp>, MethodError> {
        self.class.replace_method(self.selector, imp)
    }

    /// As [`Class::exchange_methods`], but also across classes and sides.
    ///
    /// # Errors
    /// If the signatures differ, or either body cannot take the other's receivers.
    #[doc(alias = "method_exchangeImplementations")]
    pub fn exchange(&self, other: &Self) -> Result<(), MethodError> {
        if (self.owner, self.selector) == (other.owner, other.selector) {
            return Ok(());
        }
        install::exchange([(self.class, self.selector), (other.class, other.selector)])
    }
}

impl fmt::Debug for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.owner.label(self.selector), self.signature)
    }
}
