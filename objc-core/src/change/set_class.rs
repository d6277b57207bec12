//! Moving an object to another class.

use crate::class::error::ClassError;
use crate::class::{Class, runtime};
use crate::object::header::Object;

impl Object {
    /// Makes this object an instance of `class`, and returns the class that it had.
    ///
    /// Its identity, fields, attachments and interceptions stay.
    ///
    /// # Errors
    /// Unless both classes have the same nearest compiled ancestor, which in practice means that
    /// one was made with [`ClassBuilder`](crate::ClassBuilder).
    #[doc(alias = "object_setClass")]
    pub fn set_class(&self, class: Class) -> Result<Class, ClassError> {
        let old = self.table().live_class().ok_or(ClassError::Detached)?;
        if !self.is_on_this_thread() {
            return Err(ClassError::WrongThread);
        }
        if old.is_metaclass() {
            return Err(ClassError::Metaclass(old));
        }
        class.prepare_instances(old.0.compiled)?;
        let mut runtime = runtime::lock();
        // Another thread may have changed it meanwhile.
        let old = self.class();
        runtime.choose_table(self, class, None);
        Ok(old)
    }
}
