//! The classes that patches define at run time.
//!
//! A class is never freed. So a patch gets the same one each time that it asks for a name and a
//! superclass, and the same key for each ivar. The class is hidden while no patch defines it.

use std::any::{Any, TypeId};
use std::sync::LazyLock;

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::change::builder::IvarKey;
use crate::class::error::ClassError;
use crate::class::patched::PatchName;
use crate::class::{Class, lookup, runtime};

/// Locked after the runtime.
static RESERVED: LazyLock<Mutex<Reserved>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Reserved {
    /// By patch, name and superclass.
    classes: HashMap<(PatchName, String, Class), Class>,
    /// The patch that each class is for.
    owners: HashMap<Class, PatchName>,
    /// By class, name and type: an `IvarKey` of that type.
    ivars: HashMap<(Class, String, TypeId), Box<dyn Any + Send>>,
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
    let class = *reserved.classes.entry((patch, name.to_owned(), superclass)).or_insert_with(|| {
        let class = runtime.create_subclass(name.to_owned(), superclass);
        runtime.register_hidden(class);
        class
    });
    reserved.owners.insert(class, patch);
    Ok(class)
}

/// The key that `class` has for an ivar with this name and type, made if need be.
pub(crate) fn reserve_ivar<T: Send + Sync + 'static>(class: Class, name: &str) -> IvarKey<T> {
    let mut reserved = RESERVED.lock();
    let place = reserved.ivars.entry((class, name.to_owned(), TypeId::of::<T>()));
    let key = place.or_insert_with(|| Box::new(IvarKey::<T>::for_class(class)));
    *key.downcast_ref().expect("a key is filed under its type")
}
