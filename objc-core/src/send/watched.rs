//! The interceptions that an object has of its own, which it keeps in an attachment.

use std::sync::Arc;

use crate::class::Class;
use crate::class::link::{Body, Link};
use crate::class::methods::{Interceptor, stack};
use crate::class::runtime::Locked;
use crate::object::attachment::AttachmentKey;
use crate::object::header::Object;
use crate::sync::hazard::Protected;
use crate::sync::list::List;
use crate::types::selector::Sel;
use crate::types::signature::{Key, Signature};

static OWN: AttachmentKey<List<Own>> = AttachmentKey::new();

/// One object's interceptions of one message. A method that is removed can come back with other
/// types, so a selector may have several of these.
pub(crate) struct Own {
    selector: Sel,
    signature: &'static Signature,
    line: Protected<Line>,
}

pub(super) struct Line {
    /// Oldest first, and never empty.
    interceptors: Vec<Interceptor>,
    pub(super) first: Link,
}

impl Own {
    pub(crate) fn all(object: &Object) -> impl Iterator<Item = &Self> {
        object.attachment(&OWN).into_iter().flat_map(List::iter)
    }

    /// The place for `object`'s interceptions of this message, made if need be.
    pub(crate) fn of<'o>(
        object: &'o Object,
        selector: Sel,
        signature: &'static Signature,
    ) -> &'o Self {
        let new = Self { selector, signature, line: Protected::new() };
        object.attach(&OWN, List::new).find_or_push(|own| own.is_for(selector, signature), new)
    }

    #[inline]
    fn is_for(&self, selector: Sel, signature: &Signature) -> bool {
        self.selector == selector && self.signature == signature
    }

    /// The message, and the number of its newest interception, if it has one.
    pub(crate) fn newest(&self) -> Option<(u64, Sel, &'static Signature)> {
        let id = self.line.read()?.interceptors.last()?.id;
        Some((id, self.selector, self.signature))
    }

    pub(crate) fn selector(&self) -> Sel {
        self.selector
    }

    /// Changes a copy of the list, and puts that in its place, in front of the method of `class`.
    pub(crate) fn update(
        &self,
        runtime: &mut Locked,
        class: Class,
        change: impl FnOnce(&mut Vec<Interceptor>),
    ) {
        let mut interceptors = self.line.get().map_or(Vec::new(), |line| line.interceptors.clone());
        change(&mut interceptors);
        let first = stack(&interceptors, Some(last(class, self.selector, self.signature)));
        let line =
            first.filter(|_| !interceptors.is_empty()).map(|first| Line { interceptors, first });
        self.line.replace(line.map(Arc::new), runtime.split().1);
    }
}

/// What follows an object's own interceptions. Looking at the class last means that a change to it
/// is not missed by way of a change to the object.
pub(super) fn last(class: Class, selector: Sel, signature: &'static Signature) -> Link {
    Link::new(Body::Inherited { class, key: selector.key(signature) })
}

/// The interceptions that `object` has of its own for this message.
#[inline]
pub(super) fn line<'o>(
    object: &'o Object,
    selector: Sel,
    signature: &Signature,
) -> Option<&'o Protected<Line>> {
    Some(&object.attachment(&OWN)?.iter().find(|own| own.is_for(selector, signature))?.line)
}

/// The key of the newest interception that `object` has of its own for `selector`, of any types.
#[inline(never)]
pub(super) fn own_key(object: &Object, selector: Sel) -> Option<&'static Key> {
    let newest = Own::all(object).filter(|own| own.selector == selector).filter_map(Own::newest);
    newest.max_by_key(|&(id, ..)| id).map(|(.., signature)| selector.key(signature))
}
