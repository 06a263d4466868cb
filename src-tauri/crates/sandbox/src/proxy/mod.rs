//! The sandbox's only way out: an HTTP proxy that asks the gate, and plain TCP to granted ports.

mod client;
mod entrances;
mod request;
mod upstream;

use std::{io, sync::Arc, time::Duration};

pub use entrances::Entrances;
use tokio::{
    net::{TcpListener, TcpStream},
    sync::Semaphore,
    task::JoinSet,
};

use self::request::Target;
use crate::{Gate, sys::Inside};

/// Later ones wait, so that a cell cannot use up the app's descriptors.
const MOST_CONNECTIONS: usize = 128;

/// Dropping it closes every connection.
pub struct Proxy {
    _listeners: JoinSet<()>,
}

struct Rules {
    gate: Arc<dyn Gate>,
    granted: Vec<Target>,
    /// The `Proxy-Authorization` that clients must send.
    password: Option<String>,
    inside: Inside,
    room: Arc<Semaphore>,
}

impl Rules {
    /// An error is the reason why the gate is shut.
    async fn while_open<T>(&self, work: impl Future<Output = T>) -> Result<T, String> {
        tokio::select! {
            biased;
            reason = self.gate.until_closed() => Err(reason),
            done = work => Ok(done),
        }
    }
}

impl Proxy {
    pub fn start(entrances: Entrances, mut inside: Inside, gate: Arc<dyn Gate>) -> io::Result<Self> {
        let (granted, password) = (entrances.granted.clone(), entrances.authorization());
        let doors = entrances.into_listeners(inside.take_listeners());
        let rules = Arc::new(Rules { gate, granted, password, inside, room: Semaphore::new(MOST_CONNECTIONS).into() });
        let mut listeners = JoinSet::new();
        for (listener, target) in doors {
            listener.set_nonblocking(true)?;
            listeners.spawn(accept(TcpListener::from_std(listener)?, target, rules.clone()));
        }
        Ok(Self { _listeners: listeners })
    }
}

/// A listener with a `target` leads straight there.
async fn accept(listener: TcpListener, target: Option<Target>, rules: Arc<Rules>) {
    let mut connections = JoinSet::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let Ok(place) = rules.room.clone().acquire_owned().await else { return };
        while connections.try_join_next().is_some() {}
        let (target, rules) = (target.clone(), rules.clone());
        connections.spawn(async move {
            let _place = place;
            let _ = stream.set_nodelay(true);
            let served = match target {
                Some(target) => rules.while_open(forward(stream, &target)).await.unwrap_or(Ok(())),
                None => client::serve(stream, &rules).await,
            };
            served.unwrap_or_else(|error| tracing::debug!(%error, "a cell's connection broke"));
        });
    }
}

async fn forward(mut client: TcpStream, target: &Target) -> io::Result<()> {
    tokio::io::copy_bidirectional(&mut client, &mut upstream::direct(target).await?).await.map(drop)
}
