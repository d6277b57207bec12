use objc_core::AttachmentKey;

fn narrow(key: &'static AttachmentKey<fn(&str)>) -> &'static AttachmentKey<fn(&'static str)> {
    key
}

fn main() {}
