//! The language of the cases. Every message is `take:with:`, and its first argument is a token.

#[derive(Clone, Debug)]
pub struct Case {
    pub declared: Signature,
    /// The objects that stand in front of the one with the method. Sends go to the first.
    pub relays: Vec<Relay>,
    /// Whether the object with the method is of a subclass that inherits it.
    pub inherits: bool,
    pub steps: Vec<Step>,
    /// The steps from this index on run in the `#[dealloc]` hook of the object that sends go to.
    pub dies_at: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relay {
    /// Names the next object as its forwarding target.
    Target,
    /// Forwards the invocation to the next object.
    Handler,
    /// Sets the invocation's result, as the declared type, and forwards nothing.
    Answer,
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// Sends the message this many times.
    Send(Message, usize),
    /// The number stands for the interception in the journal.
    Intercept(Scope, Wrapper, usize),
    /// The index is taken modulo the number of guards.
    DropGuard(usize),
    /// Gives the method a closure for its body.
    Replace,
    /// Gives the method its compiled body back.
    Restore,
}

/// In the order in which they run, but that the last two share one list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Monitor,
    Object,
    Class,
    Thread,
}

#[derive(Clone, Copy, Debug)]
pub enum Wrapper {
    Closure,
    Around,
}

#[derive(Clone, Copy, Debug)]
pub struct Message {
    pub sent: Signature,
    pub via: Via,
    /// What the sender passes, if the argument is an object.
    pub argument: Subject,
    /// What the method returns, if the result is an object.
    pub result: Subject,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Via {
    Typed,
    Super,
    Untyped,
    Written,
    Computed,
    ToNil,
    Perform,
    PerformWith,
    Invocation,
    Kept,
    Imp,
    ImpWith,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Signature {
    pub argument: Type,
    pub result: Type,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Unit,
    /// An owned value whose drops are counted.
    Token,
    /// The same, but too large for registers.
    Parcel,
    /// `&str`.
    Text,
    /// `&mut u32`.
    Counter,
    Handle(Handle),
}

/// `Id<T>`, `&T`, or an `Option` of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handle {
    pub to: Pointee,
    pub owned: bool,
    pub optional: bool,
}

/// `Dog` is a subclass of `Animal`, and alone adopts the protocol `Pet`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pointee {
    Object,
    Animal,
    Dog,
    Stone,
    Pet,
}

/// What a handle points to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Nil,
    Animal,
    Dog,
    Stone,
    /// A `Dog` that is not inside an `Id`.
    PlainDog,
    /// The object that the message is sent to, which is a kind of `Dog` and may be dying.
    Receiver,
}

impl Type {
    pub fn borrows(self) -> bool {
        matches!(self, Self::Text | Self::Counter | Self::Handle(Handle { owned: false, .. }))
    }
}

impl Handle {
    /// Whether a Rust value of this type can point to `subject`.
    pub fn can_hold(self, subject: Subject) -> bool {
        match subject {
            Subject::Nil => self.optional,
            Subject::Animal => matches!(self.to, Pointee::Object | Pointee::Animal),
            Subject::Stone => matches!(self.to, Pointee::Object | Pointee::Stone),
            Subject::Dog | Subject::Receiver => self.to != Pointee::Stone,
            Subject::PlainDog => self.to != Pointee::Stone && !self.owned,
        }
    }
}
