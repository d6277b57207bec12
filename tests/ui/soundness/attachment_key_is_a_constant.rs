use objc_core::AttachmentKey;
use objc_core::prelude::*;

// Constants may share an address, and then one type's value would be read as another's.
const KEY: AttachmentKey<u8> = AttachmentKey::new();

fn main() {
    Id::new(Object::new()).attach(&KEY, || 1);
}
