//! Methods whose bodies add up: a category's joins the class's, where it would otherwise replace it.

use parking_lot::Mutex;

use super::descriptor::{Category, Declaration};
use super::imp::{Imp, Origin};
use super::{Class, runtime};
use crate::object::attachment::AttachmentKey;
use crate::types::selector::Sel;

/// On a class: what its own blocks and its categories declare for such methods.
static BODIES: AttachmentKey<Mutex<Vec<Body>>> = AttachmentKey::new();

#[derive(Clone, Copy)]
struct Body {
    declaration: &'static Declaration,
    category: Option<&'static Category>,
}

impl Body {
    /// The same for a body and for its successor in a rebuilt bundle.
    fn identity(&self) -> impl PartialEq + use<> {
        (self.declaration.selector_name(), self.category.map(|it| (it.module, it.about().name)))
    }
}

impl Class {
    /// Keeps the body of `declaration`, whatever later takes its place in the method table.
    pub(crate) fn keep_body(
        self,
        declaration: &'static Declaration,
        category: Option<&'static Category>,
    ) {
        let body = Body { declaration, category };
        let mut bodies = self.attach(&BODIES, Mutex::default).lock();
        bodies.retain(|old| old.identity() != body.identity());
        bodies.push(body);
    }

    /// Undoes [`keep_body`](Self::keep_body) for a category whose bundle has gone.
    pub(crate) fn forget_bodies_of(self, category: &'static Category) {
        if let Some(bodies) = self.attachment(&BODIES) {
            bodies.lock().retain(|body| body.category != Some(category));
        }
    }

    /// The bodies that this class and each superclass have for `selector`, nearest first. For
    /// [`keys_affecting`](crate::Object::keys_affecting), whose answers add up, that includes those
    /// of every category. A body that was set at run time takes the place of its class's others.
    pub fn all_implementations(self, selector: Sel) -> Vec<Imp> {
        let runtime = runtime::lock();
        let mut all = Vec::new();
        for class in self.ancestry() {
            let current = runtime[class]
                .methods
                .get(&selector)
                .and_then(|it| it.linked_body(class, selector));
            let Some(current) = current else { continue };
            all.push(current.clone());
            if current.origin != Origin::Runtime {
                all.extend(class.kept_bodies(selector).filter(|it| it.origin != current.origin));
            }
        }
        all
    }

    fn kept_bodies(self, selector: Sel) -> impl Iterator<Item = Imp> {
        let bodies = self.attachment(&BODIES).map(|it| it.lock().clone()).unwrap_or_default();
        let matches = move |body: &Body| body.declaration.selector_name() == selector.name();
        bodies.into_iter().filter(matches).filter_map(move |body| {
            let origin = body.category.map_or(Origin::Class, Origin::Category);
            Imp::declared(body.declaration, self, origin)
        })
    }
}
