//! Messages that cross between Bevy's queues and the scripts' handlers.

use std::marker::PhantomData;

use bevy_app::App;
use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;
use bevy_reflect::{FromReflect, Typed};
use gambol::internal::{Declaration, DeclarationKind, Member};
use gambol::value::{Shape, Sink, Source};
use gambol::{Context, Dynamic, Error, Value, lend};

use crate::api::Api;
use crate::link::script_id;
use crate::report::attempt;
use crate::{ScriptLinks, reflect};

/// A message for one entity, which is what `entity.send(message)` is to Bevy.
#[derive(Message, Clone, Debug, PartialEq)]
pub struct Addressed<M: Message> {
    /// Whom it is for.
    pub entity: Entity,
    /// What it says.
    pub message: M,
}

#[track_caller]
pub fn register<M: Message + FromReflect + Typed>(app: &mut App) {
    app.add_message::<M>().init_resource::<Mailbox<M>>();
    app.add_message::<Addressed<M>>().init_resource::<Mailbox<Addressed<M>>>();

    let (api, name) = (Api::of(app), reflect::name_of(M::type_info()));
    let payload = reflect::struct_fields(M::type_info()).ok_or_else(|| "it is not a struct".to_owned());
    let payload = match payload.and_then(|fields| api.values.payload(&fields)) {
        Ok(payload) => payload,
        Err(why) => panic!("`{name}` cannot be a message for scripts: {why}"),
    };
    api.declare(name, format!("/// The game's `{}`.\nmessage {name}{payload}\n", M::type_path()));
    api.deliveries.push(deliver::<M>);
    api.host.on_broadcast(|world: &mut World, letter: Letter<M>| {
        letter.open(world).map(|message| Mailbox::write(world, message))
    });
    api.host.on_send(|world: &mut World, id: gambol::Entity, letter: Letter<M>| {
        let entity = world.resource::<ScriptLinks>().get(id).unwrap_or(Entity::PLACEHOLDER);
        letter.open(world).map(|message| Mailbox::write(world, Addressed { entity, message }))
    });
}

fn deliver<M: Message + FromReflect + Typed>(world: &mut World, scripts: &mut Context) {
    let copy = |message: &M| reflect::copy(message, M::type_info());
    let for_all = Mailbox::<M>::read(world, |message| (None, copy(message)));
    let for_one = Mailbox::<Addressed<M>>::read(world, |it| (Some(it.entity), copy(&it.message)));
    for (recipient, fields) in for_all.into_iter().chain(for_one) {
        let recipient = match recipient.map(|entity| script_id(world, entity)) {
            // An entity that scripts do not know has no handlers.
            Some(None) => continue,
            recipient => recipient.flatten(),
        };
        let sent = fields.and_then(|fields| {
            let letter = Letter::<M>(reflect::for_scripts(world, scripts, fields)?, PhantomData);
            let sent = lend(world, || match recipient {
                Some(id) => scripts.send(id, letter),
                None => scripts.broadcast(letter),
            });
            sent.map_err(|error| error.to_string())
        });
        attempt(world, format_args!("deliver `{}`", reflect::name_of(M::type_info())), sent);
    }
}

/// The scripts' place in one of Bevy's queues.
#[derive(Resource)]
struct Mailbox<M: Message> {
    cursor: MessageCursor<M>,
    /// The numbers of the messages that scripts wrote themselves, and so must not be given.
    own: Vec<usize>,
}

impl<M: Message> Default for Mailbox<M> {
    fn default() -> Self {
        Self { cursor: MessageCursor::default(), own: Vec::new() }
    }
}

impl<M: Message> Mailbox<M> {
    fn write(world: &mut World, message: M) {
        let written = world.write_message(message);
        world.resource_mut::<Self>().own.extend(written.map(|written| written.id));
    }

    fn read<T>(world: &mut World, copy: impl Fn(&M) -> T) -> Vec<T> {
        let Self { mut cursor, own } = std::mem::take(&mut *world.resource_mut::<Self>());
        let unread = cursor.read_with_id(world.resource::<Messages<M>>());
        let copies = unread.filter(|(_, it)| own.binary_search(&it.id).is_err()).map(|(message, _)| copy(message));
        let copies = copies.collect();
        world.resource_mut::<Self>().cursor = cursor;
        copies
    }
}

/// The fields of an `M` as scripts have them.
struct Letter<M>(Dynamic, PhantomData<M>);

impl<M: FromReflect + Typed> Letter<M> {
    fn open(self, world: &World) -> Result<M, String> {
        let fields = reflect::from_scripts(world.resource(), self.0, M::type_info())?;
        M::from_reflect(&*fields).ok_or_else(|| format!("no `{}` can be made of these fields", M::type_path()))
    }
}

impl<M: Typed> Value for Letter<M> {
    fn shape() -> Shape {
        Shape::Declared(|| {
            let fields = reflect::struct_fields(M::type_info()).unwrap_or_default();
            let members = fields.iter().map(|_| Member { name: "", doc: "", shape: Shape::Any }).collect();
            Declaration { name: reflect::name_of(M::type_info()), doc: "", kind: DeclarationKind::Message(members) }
        })
    }

    fn read(from: Source<'_>) -> Result<Self, Error> {
        Dynamic::read(from).map(|fields| Self(fields, PhantomData))
    }

    fn write(&self, to: Sink<'_>) -> Result<(), Error> {
        self.0.write(to)
    }
}
