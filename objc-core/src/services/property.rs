//! Properties, as reflection sees them.

use std::collections::{BTreeMap, HashSet};

use crate::{Class, Declaration, Sel, Type};

/// A getter that is marked `#[property]`, in a class or in a protocol that it adopts, and its setter if it has one.
#[doc(alias = "objc_property_t")]
#[derive(Clone, Copy, Debug)]
pub struct Property {
    getter: &'static Declaration,
    setter: Option<&'static Declaration>,
}

impl Property {
    /// The key, which is the getter's selector.
    #[doc(alias = "property_getName")]
    pub fn name(&self) -> &'static str {
        self.getter.selector_name()
    }

    /// The type that the getter returns.
    #[doc(alias = "property_getAttributes")]
    pub fn ty(&self) -> &'static Type {
        self.getter.signature().result()
    }

    /// The getter, with the property's documentation, visibility and location.
    pub fn getter(&self) -> &'static Declaration {
        self.getter
    }

    /// The setter, whose visibility says who may write; `None` for a read-only property.
    pub fn setter(&self) -> Option<&'static Declaration> {
        self.setter
    }
}

impl Class {
    /// This very class's properties by name, with those from its categories and from the protocols
    /// that it adopts. Class properties are on the metaclass.
    #[doc(alias = "class_copyPropertyList")]
    pub fn properties(self) -> Vec<Property> {
        // A class's own declaration comes last, and so replaces a protocol's.
        let declared = self.adopted_declarations().into_iter().chain(self.declarations());
        let getters = declared.filter(|it| it.is_property());
        let by_name: BTreeMap<_, _> = getters.map(|it| (it.selector_name(), it)).collect();
        by_name.into_values().map(|getter| self.property_of(getter)).collect()
    }

    /// The property with this name, here or in a superclass.
    #[doc(alias = "class_getProperty")]
    pub fn property(self, name: &str) -> Option<Property> {
        let selector = Sel::lookup(name)?;
        let own = self.ancestry().filter_map(|class| class.declaration(selector));
        let adopted = self.ancestry().flat_map(Self::adopted_declarations);
        let getter =
            own.chain(adopted).find(|it| it.is_property() && it.selector_name() == name)?;
        Some(self.property_of(getter))
    }

    fn property_of(self, getter: &'static Declaration) -> Property {
        let setter = Sel::lookup_setter(getter.selector_name()).and_then(|selector| {
            let mut adopted = self.ancestry().flat_map(Self::adopted_declarations);
            self.declaration(selector)
                .or_else(|| adopted.find(|it| it.selector_name() == selector.name()))
        });
        Property { getter, setter }
    }

    /// The methods on this side of the protocols that this very class adopts, and of those that they
    /// include. An optional method counts only if the class has it.
    fn adopted_declarations(self) -> Vec<&'static Declaration> {
        let mut declarations = Vec::new();
        let mut seen = HashSet::new();
        let mut pending = self.protocols();
        while let Some(protocol) = pending.pop() {
            if seen.insert(protocol) {
                declarations.extend(protocol.methods());
                pending.extend(protocol.includes());
            }
        }
        declarations.retain(|it: &&Declaration| {
            it.is_class_method() == self.is_metaclass()
                && (!it.is_optional() || self.instances_respond_to(Sel::new(it.selector_name())))
        });
        declarations
    }
}
