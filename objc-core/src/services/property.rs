//! Properties, as reflection sees them.

use crate::{Class, Declaration, Sel, Type};

/// A getter that is marked `#[property]`, and its setter if it has one.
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
    /// This very class's properties, those from categories included, by name. Class properties are
    /// on the metaclass.
    #[doc(alias = "class_copyPropertyList")]
    pub fn properties(self) -> Vec<Property> {
        let getters = self.declarations().into_iter().filter(|it| it.is_property());
        getters.map(|getter| self.property_of(getter)).collect()
    }

    /// The property with this name, here or in a superclass.
    #[doc(alias = "class_getProperty")]
    pub fn property(self, name: &str) -> Option<Property> {
        let selector = Sel::lookup(name)?;
        let mut declared = self.ancestry().filter_map(|class| class.declaration(selector));
        declared.find(|it| it.is_property()).map(|getter| self.property_of(getter))
    }

    fn property_of(self, getter: &'static Declaration) -> Property {
        Property {
            getter,
            setter: Sel::lookup_setter(getter.selector_name()).and_then(|it| self.declaration(it)),
        }
    }
}
