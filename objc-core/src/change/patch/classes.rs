//! The classes that patches define at run time.
//!
//! A class is never freed. So a patch gets the same one each time that it asks for a name and a
//! superclass, and the same key for each ivar. The class is hidden while no patch defines it.

use std::any::{Any, TypeId};
use std::panic::Location;
use std::ptr;
use std::sync::LazyLock;

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::change::builder::IvarKey;
use crate::class::descriptor::Field;
use crate::class::error::ClassError;
use crate::class::patched::PatchName;
use crate::class::{Class, lookup, runtime};
use crate::object::ivar::Ivar;
use crate::types::source::{About, Source, Visibility};

/// Locked after the runtime.
static RESERVED: LazyLock<Mutex<Reserved>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Reserved {
    /// By patch, name and superclass.
    classes: HashMap<(PatchName, String, Class), Class>,
    /// The patch that each class is for.
    owners: HashMap<Class, PatchName>,
    /// By class, name and type.
    ivars: HashMap<(Class, String, TypeId), ReservedIvar>,
    /// By the addresses of the descriptions in `ivars`.
    field_lists: HashMap<Vec<usize>, &'static [Field]>,
}

struct ReservedIvar {
    /// An `IvarKey` of the ivar's type.
    key: Box<dyn Any + Send>,
    field: &'static Field,
}

/// The class that `patch` has under `name`, made if need be.
///
/// # Errors
/// If a class that can be found has the name, and is not that one.
pub(crate) fn claim_class(
    patch: PatchName,
    name: &str,
    superclass: Class,
) -> Result<Class, ClassError> {
    let mut runtime = runtime::lock();
    let mut reserved = RESERVED.lock();
    if lookup::is_taken(name) {
        let is_ours = |class: &Class| reserved.owners.get(class) == Some(&patch);
        return match Class::find(name).ok().filter(is_ours) {
            Some(class) if class.superclass() == Some(superclass) => Ok(class),
            Some(class) => Err(ClassError::OtherSuperclass(class)),
            None => Err(ClassError::NameTaken(name.to_owned())),
        };
    }
    let class =
        *reserved.classes.entry((patch, name.to_owned(), superclass)).or_insert_with(|| {
            let class = runtime.create_subclass(name.to_owned(), superclass);
            runtime.register_hidden(class);
            class
        });
    reserved.owners.insert(class, patch);
    Ok(class)
}

/// The key and the description of the ivar of `class` with this name and type, made if need be.
#[track_caller]
pub(crate) fn reserve_ivar<T: Send + Sync + 'static>(
    class: Class,
    name: &str,
) -> (IvarKey<T>, &'static Field) {
    let source = Source::at(Location::caller());
    let mut reserved = RESERVED.lock();
    let place = reserved.ivars.entry((class, name.to_owned(), TypeId::of::<T>()));
    let ReservedIvar { key, field } = place.or_insert_with(|| {
        let name = name.to_owned().leak();
        let about = About { name, visibility: Visibility::Private, doc: "", source };
        // It is an attachment, so nothing uses the offset.
        let field = Box::leak(Box::new(Field::new::<Ivar<T>>(about, 0)));
        ReservedIvar { key: Box::new(IvarKey::<T>::for_class(class)), field }
    });
    (*key.downcast_ref().expect("a key is filed under its type"), field)
}

/// `fields` in the form that reflection returns.
pub(super) fn field_list(fields: &[&'static Field]) -> &'static [Field] {
    let addresses = fields.iter().map(|&field| ptr::from_ref(field).addr()).collect();
    let leak = || &*Vec::from_iter(fields.iter().map(|&field| field.clone())).leak();
    RESERVED.lock().field_lists.entry(addresses).or_insert_with(leak)
}
