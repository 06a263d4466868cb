//! Routes each command of the API to the function that does it.

use assay_protocol::{params::*, *};

use crate::{App, commands::*};

macro_rules! route {
    ($($module:ident { $($name:ident($params:ty) -> $reply:ty;)* })*) => {
        impl Api for App {
            $($(fn $name(&self, params: $params) -> impl Future<Output = Result<$reply>> + Send {
                $module::$name(self, params)
            })*)*
        }
    };
}

route! {
    sessions {
        create_session(CreateSession) -> Session;
        open_example(NoParams) -> Session;
        get_session(InSession) -> Session;
        list_sessions(List) -> Page<Session>;
        rename_session(RenameSession) -> Session;
        delete_session(InSession) -> Empty;
        set_model(SetModel) -> Session;
    }
    files {
        cancel_add_files(InSession) -> Empty;
        paste_file(PasteFile) -> AddedFiles;
        read_bytes(ReadBytes) -> FilePart;
        read_text(OnVersion) -> TextFile;
        save_text(SaveText) -> TextFile;
        rename_file(RenameFile) -> Empty;
        trash_file(OnFile) -> Empty;
        watch_files(WatchFiles) -> Empty;
        set_workspace(SetWorkspace) -> Session;
        add_files(AddFiles) -> AddedFiles;
        list_files(ListFiles) -> Page<FileEntry>;
    }
    turns {
        run_message(RunMessage) -> Turn;
        cancel(InSession) -> Empty;
        list_messages(ListInSession) -> Page<Message>;
        list_exchanges(ListExchanges) -> Page<Exchange>;
        steer(Steer) -> Message;
        approve_plan(OnPlan) -> Turn;
        discard_plan(OnPlan) -> Plan;
        list_children(ListInSession) -> Page<Child>;
        stop_child(StopChild) -> Empty;
        list_timeline(ListInSession) -> Page<Span>;
        get_sent(GetSent) -> Sent;
    }
    projects {
        get_reachable(InSession) -> Reachable;
        list_projects(List) -> Page<Project>;
        save_project(SaveProject) -> Project;
        delete_project(InProject) -> Empty;
        set_project(SetProject) -> Session;
        list_memories(ListInProject) -> Page<Memory>;
        save_memory(SaveMemory) -> Memory;
        delete_memory(DeleteMemory) -> Empty;
        list_skills(ListInSession) -> Page<Skill>;
        set_skill(SetSkill) -> Empty;
    }
    mcp {
        list_mcp_servers(List) -> Page<McpServer>;
        save_mcp_server(McpDraft) -> McpServer;
        delete_mcp_server(OnMcpServer) -> Empty;
        test_mcp_server(OnMcpServer) -> McpCheck;
    }
    cells {
        run_repl(RunRepl) -> RanCell;
        run_cells(RunCells) -> RanCells;
        interrupt(Interrupt) -> Empty;
        get_cell(GetCell) -> Cell;
        list_cells(ListInSession) -> Page<Cell>;
        list_attempts(ListInSession) -> Page<Attempt>;
    }
    notebook {
        list_notebook(ListInSession) -> Page<Entry>;
        insert_cell(InsertCell) -> Entry;
        edit_cell(EditCell) -> Entry;
        move_cell(MoveCell) -> Entry;
        delete_cell(DeleteCell) -> Empty;
    }
    kernels {
        kernel_status(OnKernel) -> Kernel;
        start_kernel(OnKernel) -> Kernel;
        restart_kernel(OnKernel) -> Kernel;
        stop_kernel(OnKernel) -> Kernel;
    }
    environments {
        list_envs(ListEnvs) -> Page<Env>;
        set_env(SetEnv) -> Kernel;
        create_env(CreateEnv) -> Env;
        cancel_env(CreateEnv) -> Empty;
        install_packages(InstallPackages) -> Installed;
    }
    inspection {
        complete_code(AtCursor) -> Completions;
        signature_help(AtCursor) -> SignatureHelp;
        list_variables(ListVariables) -> Page<Variable>;
        preview_variable(PreviewVariable) -> Table;
        list_stale(ListInSession) -> Page<Stale>;
    }
    permissions {
        answer_permission(AnswerPermission) -> Empty;
        answer_input(AnswerInput) -> Empty;
        list_requests(ListInSession) -> Page<OpenRequest>;
        list_grants(List) -> Page<Grant>;
        add_grant(AddGrant) -> Grant;
        revoke_grant(RevokeGrant) -> Empty;
        sandbox_status(NoParams) -> SandboxReport;
    }
    tables {
        preview_table(PreviewTable) -> Table;
        summarise_table(SummariseTable) -> TableSummary;
        set_reading(SetReading) -> Empty;
    }
    artifacts {
        list_artifacts(ListArtifacts) -> Page<Artifact>;
        restore_artifact(RestoreArtifact) -> Artifact;
        get_lineage(OnVersion) -> Lineage;
        compare_versions(CompareVersions) -> Comparison;
        get_protection(InSession) -> Protection;
        unprotect(OnFile) -> Protection;
        get_disk_use(NoParams) -> DiskUse;
        prune(NoParams) -> DiskUse;
    }
    exchange {
        import_notebook(ImportFile) -> Session;
        export_notebook(ExportNotebook) -> Exported;
        export_report(OnFile) -> Exported;
        export_session(OnFile) -> Exported;
        import_session(ImportFile) -> Session;
    }
    figures {
        export_figure(ExportFigure) -> Exported;
        comment_on_figure(CommentOnFigure) -> Turn;
    }
    sleep {
        sleep_kernel(OnKernel) -> Kernel;
        skip_snapshot(OnKernel) -> Empty;
        recover_kernel(OnKernel) -> Recovered;
    }
    branches {
        undo_turn(InSession) -> Session;
        redo_turn(InSession) -> Session;
        fork_session(ForkSession) -> Session;
    }
    reproduce {
        get_slice(OnVersion) -> Slice;
        reproduce(OnVersion) -> Reproduction;
        cancel_reproduce(InSession) -> Empty;
        list_reproductions(ListInSession) -> Page<Reproduction>;
        export_slice(ExportSlice) -> Exported;
    }
    settings {
        get_settings(NoParams) -> Settings;
        update_settings(UpdateSettings) -> Settings;
        save_model(ModelDraft) -> Settings;
        delete_model(DeleteModel) -> Settings;
        test_model(ModelDraft) -> ModelCheck;
        find_local_models(NoParams) -> LocalServers;
        offered_models(ModelDraft) -> OfferedModels;
    }
}
