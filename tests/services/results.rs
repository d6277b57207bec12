//! Methods that return `Result`, called by name, by key, or from a kept invocation.

use std::error::Error;
use std::rc::Rc;
use std::{fmt, io};

use objc_core::prelude::*;
use objc_core::{CallError, SendErrorKind};

use crate::people::stand_in;
use crate::support::assert_mentions;

#[derive(Clone, Debug, PartialEq)]
pub struct Spot(u8);

/// Is not `Clone`, and has a source.
#[derive(Debug)]
pub struct Jam(fmt::Error);

impl fmt::Display for Jam {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("jammed")
    }
}

impl Error for Jam {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(&self.0)
    }
}

#[derive(Debug, PartialEq)]
pub enum Refusal {
    Busy,
}

pub struct Mute;

type Located = Result<Option<Spot>, Jam>;

#[objc_class]
#[derive(Default)]
struct Disk {
    base: Object,
    is_full: bool,
    label: String,
    quota: Ivar<u32>,
}

impl Disk {
    fn either<T, E>(&self, ok: T, error: E) -> Result<T, E> {
        if self.is_full { Err(error) } else { Ok(ok) }
    }
}

#[objc_methods]
impl Disk {
    pub fn write(&self) -> io::Result<usize> {
        self.either(3, io::Error::new(io::ErrorKind::StorageFull, "disk full"))
    }

    pub fn save(&self) -> Result<(), String> {
        self.either((), "disk full".into())
    }

    pub fn locate(&self) -> Located {
        self.either(None, Jam(fmt::Error))
    }

    pub fn spot(&self) -> Result<Spot, Box<dyn Error + Send + Sync>> {
        self.either(Spot(1), Jam(fmt::Error).into())
    }

    pub fn spin(&self) -> Result<Id<Disk>, Box<dyn Error>> {
        self.either(self.to_id(), Jam(fmt::Error).into())
    }

    pub fn flush(&self) -> Result<(), Box<dyn Error>> {
        Ok(self.write().map(drop)?)
    }

    pub fn lock(&self) -> Result<(), Refusal> {
        self.either((), Refusal::Busy)
    }

    pub fn park(&self) -> Result<(), Mute> {
        self.either((), Mute)
    }

    pub fn share(&self) -> Result<(), Rc<u8>> {
        self.either((), Rc::new(42))
    }

    pub fn label(&self) -> Result<&str, Jam> {
        self.either(&self.label, Jam(fmt::Error))
    }

    pub fn verify(&self) -> Result<u8, &str> {
        self.either(1, &self.label)
    }

    pub fn words(&self) -> Result<Vec<&str>, String> {
        self.either(vec![&self.label], self.label.clone())
    }

    pub fn quota(&self) -> u32 {
        self.quota.get()
    }

    pub fn set_quota(&self, quota: u32) -> io::Result<()> {
        self.write().map(|_| self.quota.set(quota))
    }
}

fn disk(is_full: bool) -> Id<Disk> {
    Id::new(Disk { is_full, label: "backup".into(), ..Disk::default() })
}

fn failure(name: &str) -> SendError {
    match disk(true).call_by_name(name, &[]) {
        Err(CallError::Send(error)) if error.kind() == SendErrorKind::Failed => error,
        other => panic!("{name} gave {other:?}"),
    }
}

#[track_caller]
fn assert_storage_is_full(error: impl Error) {
    let source = error.source().unwrap().downcast_ref::<io::Error>().unwrap();
    assert_eq!(source.kind(), io::ErrorKind::StorageFull);
    assert_mentions(error, &["-[Disk ", "disk full"]);
}

#[test]
fn ok_gives_its_value() {
    let disk = disk(false);
    let call = |name| disk.call_by_name(name, &[]).unwrap();
    assert_eq!(["write", "verify", "label"].map(call), [3.into(), 1.into(), "backup".into()]);
    assert!(["save", "locate", "lock", "park"].map(call).iter().all(Value::is_nil));
    assert_eq!((call("spot").to(), call("spot").to_string()), (Ok(Spot(1)), "Spot(1)".into()));
    assert_eq!(call("spin"), disk.clone().into());
    assert_eq!(disk.value_for_key_path("spin.write").unwrap(), 3.into());
    assert_eq!(invocation![disk, write].unwrap().invoke().unwrap(), 3.into());
}

#[test]
fn err_is_the_source_of_the_error_on_every_way_in() {
    let disk = disk(true);
    assert_storage_is_full(disk.call_by_name("write", &[]).unwrap_err());
    assert_storage_is_full(disk.call_with_text("set_quota", &["1"]).unwrap_err());
    assert_storage_is_full(disk.value_for_key("write").unwrap_err());
    assert_storage_is_full(disk.set_value_for_key("quota", 1.into()).unwrap_err());
    assert_storage_is_full(disk.set_value_for_key_path("quota", 1.into()).unwrap_err());
    assert_storage_is_full(invocation![disk, write].unwrap().invoke().unwrap_err());
    let through_proxy = stand_in(&disk).call_by_name("write", &[]).unwrap_err();
    assert!(through_proxy.source().unwrap().is::<io::Error>());
}

#[test]
fn an_error_that_can_cross_threads_is_kept_whole() {
    for name in ["locate", "spot", "label"] {
        assert!(failure(name).source().unwrap().is::<Jam>(), "{name}");
    }
    assert_eq!(failure("lock").returned().unwrap().value(), Some(&Refusal::Busy));
    assert_storage_is_full(failure("flush"));
}

#[test]
fn any_other_error_leaves_its_text() {
    let texts = [
        ("save", "disk full"),
        ("spin", "jammed"),
        ("lock", "Busy"),
        ("share", "42"),
        ("verify", "backup"),
        ("park", "an error of the type `Mute`"),
        ("words", "an error of the type `String`"),
    ];
    for (name, text) in texts {
        assert_eq!(failure(name).source().unwrap().to_string(), text);
    }
    let error = failure("spin");
    assert_eq!(error.source().unwrap().source().unwrap().to_string(), fmt::Error.to_string());
}

#[test]
fn a_body_from_a_closure_fails_in_the_same_way() {
    let class = ClassBuilder::new("Drive", Class::of::<Disk>()).unwrap().register().unwrap();
    let eject = imp!(|_: &Disk, force: bool| -> Result<i16, Jam> {
        if force { Ok(1) } else { Err(Jam(fmt::Error)) }
    });
    class.add_method(sel!(eject:), eject).unwrap();
    let drive = class.instantiate().unwrap();
    assert_eq!(drive.call_with_text("eject", &["yes"]).unwrap(), 1.into());
    assert!(drive.call_with_text("eject", &["no"]).unwrap_err().source().unwrap().is::<Jam>());
}
