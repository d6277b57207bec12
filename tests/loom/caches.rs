//! A method cache that is filled, grown and changed while another thread sends through it.

use std::sync::atomic::Ordering::{Acquire, Release};

use crate::primitives::AtomicBool;
use crate::sync::table::{Table, Writer};
use crate::threads::{Plain, check, spawn};

/// Stands for a method. It is written just before it is cached, as a route is.
type Method = &'static Plain<usize>;

const KEYS: [usize; 3] = [0x1000, 0x2040, 0x3880];

fn method(number: usize) -> Option<Method> {
    let method: Method = Box::leak(Box::default());
    method.set(number);
    Some(method)
}

/// A cache in which each of `keys` leads to the method of its own number.
fn cache_of(keys: &[usize]) -> (&'static Table<Method>, Writer<Method>) {
    let table = Box::leak(Box::new(Table::new()));
    let mut writer = Writer::new(table);
    keys.iter().for_each(|&key| writer.set(key, method(key)));
    (table, writer)
}

/// The two probes of a send.
fn send(table: &Table<Method>, key: usize) -> Option<usize> {
    table.first(key).or_else(|| table.get(key)).map(Plain::get)
}

#[test]
fn a_send_during_a_fill_misses_or_finds_its_own_method() {
    // The first fill makes the buckets, the second finds room, and the third outgrows them.
    for (filled, key) in KEYS.into_iter().enumerate() {
        check(move || {
            let (table, mut writer) = cache_of(&KEYS[..filled]);
            let sender = spawn(move || send(table, key));
            writer.set(key, method(key));
            assert!(sender.join().unwrap().is_none_or(|number| number == key));
            assert_eq!(send(table, key), Some(key));
        });
    }
}

#[test]
fn a_send_after_a_change_finds_the_new_method_though_the_cache_has_grown() {
    check(|| {
        let [key, other, newcomer] = KEYS;
        let (table, mut writer) = cache_of(&[key, other]);
        let changed = &*Box::leak(Box::new(AtomicBool::new(false)));
        let sender = spawn(move || (changed.load(Acquire), send(table, key)));

        writer.set(newcomer, method(newcomer));
        writer.set(key, method(1));
        changed.store(true, Release);
        match sender.join().unwrap() {
            (true, found) => assert_eq!(found, Some(1)),
            (false, found) => assert!([None, Some(key), Some(1)].contains(&found)),
        }
    });
}
