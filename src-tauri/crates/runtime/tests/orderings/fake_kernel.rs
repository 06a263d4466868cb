//! A kind of kernel that the runtime has never heard of. Its variables are the list of the cells that it has run.
//!
//! The cell `wait` runs until it is interrupted or released, `deaf` ignores interrupts, and `die` ends the process.
//! Any other cell is added to the list, and prints it.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
};

use assay_kernel::{
    End, Executed, Kernel, KernelEvent, KernelEvents, KernelExit, KernelProvider, KernelRequest, KernelSpec,
    LaunchOptions, Omissions, SnapshotReader, SnapshotWriter, Snapshots, Weight,
};
use assay_protocol::{Environment, Error, Output, Result, Stream};
use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::sync::{mpsc, watch};

/// Holds whoever passes it while it is closed.
pub struct Gate(watch::Sender<bool>);

impl Default for Gate {
    fn default() -> Self {
        Self(watch::Sender::new(true))
    }
}

impl Gate {
    pub fn close(&self) {
        self.0.send_replace(false);
    }

    pub fn open(&self) {
        self.0.send_replace(true);
    }

    async fn pass(&self) {
        self.0.subscribe().wait_for(|is_open| *is_open).await.unwrap();
    }
}

/// What a test can set and see of all its kernels.
#[derive(Default)]
pub struct Controls {
    pub starts: Gate,
    pub saves: Gate,
    pub loads: Gate,
    pub saves_fail: AtomicBool,
    pub has_no_snapshots: AtomicBool,
    pub started: AtomicUsize,
    pub saved: AtomicUsize,
    kernels: Mutex<Vec<Arc<FakeKernel>>>,
}

impl Controls {
    pub fn living(&self) -> usize {
        self.kernels.lock().iter().filter(|kernel| kernel.is_alive()).count()
    }

    /// Lets every waiting cell end well.
    pub fn release_cells(&self) {
        self.kernels.lock().iter().for_each(|kernel| kernel.finish(End::Ok));
    }
}

pub struct FakeProvider(pub Arc<Controls>);

#[async_trait]
impl KernelProvider for FakeProvider {
    async fn start(&self, _: &KernelSpec, _: LaunchOptions) -> Result<(Arc<dyn Kernel>, KernelEvents)> {
        self.0.starts.pass().await;
        self.0.started.fetch_add(1, SeqCst);
        let (sender, events) = mpsc::channel(16);
        let kernel = Arc::new(FakeKernel {
            controls: self.0.clone(),
            events: sender,
            environment: Environment { runtime_version: "1.0".into(), ..Environment::default() },
            variables: Mutex::default(),
            running: Mutex::default(),
            has_exited: AtomicBool::new(false),
        });
        self.0.kernels.lock().push(kernel.clone());
        Ok((kernel, events))
    }
}

struct FakeKernel {
    controls: Arc<Controls>,
    events: mpsc::Sender<KernelEvent>,
    environment: Environment,
    variables: Mutex<Vec<String>>,
    running: Mutex<Option<String>>,
    has_exited: AtomicBool,
}

impl FakeKernel {
    fn execute(&self, code: String) {
        assert!(self.running.lock().replace(code.clone()).is_none(), "two cells ran at once");
        match code.as_str() {
            "wait" | "deaf" => {}
            "die" => self.exit(End::Died("It died.".into()), KernelExit::Died("It died.".into())),
            _ => {
                self.variables.lock().push(code);
                self.finish(End::Ok);
            }
        }
    }

    fn finish(&self, end: End) {
        if self.running.lock().take().is_some() {
            let outputs = vec![Output::Stream { name: Stream::Stdout, text: self.variables.lock().join(" ") }];
            let _ = self.events.try_send(KernelEvent::Finished(Executed { outputs, ..Executed::empty(end) }));
        }
    }

    fn exit(&self, end: End, exit: KernelExit) {
        if !self.has_exited.swap(true, SeqCst) {
            self.finish(end);
            let _ = self.events.try_send(KernelEvent::Exited(exit));
        }
    }
}

#[async_trait]
impl Kernel for FakeKernel {
    fn send(&self, request: KernelRequest) {
        let is_waiting = self.running.lock().as_deref() == Some("wait");
        match request {
            KernelRequest::Execute(execution) => self.execute(execution.code),
            KernelRequest::Interrupt if is_waiting => self.finish(End::Interrupted),
            KernelRequest::Shutdown => self.exit(End::Stopped, KernelExit::Stopped),
            _ => {}
        }
    }

    fn snapshots(&self) -> Option<&dyn Snapshots> {
        if self.controls.has_no_snapshots.load(SeqCst) { None } else { Some(self) }
    }

    fn is_alive(&self) -> bool {
        !self.has_exited.load(SeqCst)
    }

    fn environment(&self) -> &Environment {
        &self.environment
    }

    async fn package_manifest(&self) -> BTreeMap<String, String> {
        BTreeMap::new()
    }

    fn sandbox_name(&self) -> &str {
        "fake"
    }

    fn outputs_so_far(&self) -> Vec<Output> {
        Vec::new()
    }
}

#[async_trait]
impl Snapshots for FakeKernel {
    async fn weigh(&self) -> Result<Weight> {
        Ok(Weight { size: 1.0, is_empty: self.variables.lock().is_empty(), ..Weight::default() })
    }

    async fn save(&self, reader: SnapshotReader) -> Result<Omissions> {
        assert!(self.running.lock().is_none(), "a save began during a cell");
        self.controls.saves.pass().await;
        if self.controls.saves_fail.load(SeqCst) {
            return Err(Error::unavailable("The disk is full."));
        }
        self.controls.saved.fetch_add(1, SeqCst);
        let bytes = serde_json::to_vec(&*self.variables.lock()).unwrap();
        reader(&mut bytes.as_slice()).map(|()| Omissions::default())
    }

    async fn load(&self, writer: SnapshotWriter) -> Result<Omissions> {
        self.controls.loads.pass().await;
        let mut bytes = Vec::new();
        writer(&mut bytes)?;
        *self.variables.lock() = serde_json::from_slice(&bytes).unwrap();
        Ok(Omissions::default())
    }
}
