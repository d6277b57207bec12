//! Cutting a program down to the behaviour that both runtimes have.

use crate::model::{FIRST, Model, ROOT};
use crate::program::{Body, ClassRef, Side, Step};

/// The model only says which steps to keep. It has no part in either trace.
pub fn shared(mut program: Vec<Step>) -> Vec<Step> {
    let mut model = Model::new();
    program.retain_mut(|step| {
        let keep = match *step {
            // GCC would change the superclass's method, where this runtime changes the subclass.
            Step::Exchange(side, a, b) => {
                [a, b].into_iter().all(|selector| model.owns(model.side(side, FIRST), selector))
            }
            // GCC does not ask the root's instance resolver about a message to a class.
            Step::SetResolver(side, _) if model.side(side, FIRST) == ROOT => false,
            // GCC checks no layouts.
            Step::SetClass(object, class) => model.has_layout(object, class, FIRST),
            _ => share(step),
        };
        let keep = keep && overwritten(step).is_none_or(|class| model.is_initialized(class, FIRST));
        if keep {
            model.run(step);
        }
        keep
    });
    program
}

/// Trims `step`, and says whether it can then run at any time.
fn share(step: &mut Step) -> bool {
    match step {
        Step::Send(..) | Step::RespondsTo(..) | Step::New(_) => {}
        Step::SetTarget(..) | Step::SetHandler(..) => {}
        Step::Add(.., body) | Step::Replace(.., body) => share_body(body),
        Step::Define(_, methods) => methods.iter_mut().for_each(|(.., body)| share_body(body)),
        Step::SetResolver(_, resolver) => {
            // After a refusal GCC does not look again, whatever was added.
            resolver.answer = true;
            share_body(&mut resolver.body);
        }
        // While a class is being initialized, GCC recurses without end on a miss, and does not pass
        // changes on to its subclasses.
        Step::SetInitializer(.., step) => {
            *step = step.take().and_then(|mut step| {
                let is_safe = matches!(
                    *step,
                    Step::New(_) | Step::Add(Side { class: ClassRef::Own, .. }, ..)
                );
                (is_safe && share(&mut step)).then_some(step)
            });
        }
        // Whether these are shared depends on the state, as above.
        Step::Exchange(..) | Step::ExchangeAcross(_) | Step::SetClass(..) => return false,
        // GCC cannot remove or intercept a method, and without those threads are all alike.
        Step::Remove(..) | Step::Restore(_) | Step::Apply(_) | Step::Unpatch(_) => return false,
        Step::Intercept(..) | Step::DropGuard(_) | Step::Elsewhere(_) => return false,
    }
    true
}

fn share_body(body: &mut Body) {
    body.step = body.step.take().and_then(|mut step| {
        let is_safe = matches!(overwritten(&step), None | Some(ClassRef::Own));
        let may_be_at_root = matches!(*step, Step::SetResolver(Side { meta: false, .. }, _));
        (is_safe && !may_be_at_root && share(&mut step)).then_some(step)
    });
}

/// The class in which `step` may overwrite a method. In GCC it must have been initialized: see
/// `before_change` in the interpreter.
fn overwritten(step: &Step) -> Option<ClassRef> {
    match step {
        Step::Replace(side, ..) | Step::Exchange(side, ..) | Step::SetResolver(side, _) => {
            Some(side.class)
        }
        Step::SetTarget(side, _) | Step::SetHandler(side, _) => Some(side.class),
        _ => None,
    }
}
