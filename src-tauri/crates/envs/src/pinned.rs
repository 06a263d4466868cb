//! The builds of uv and micromamba that Assay downloads, each with its SHA-256.
//!
//! To change one, download it and compute its hash yourself. A hash copied from the server proves nothing.

pub struct Release {
    pub program: &'static str,
    /// The address under which each build's `path` lies.
    pub downloads: &'static str,
    /// Stands in for `downloads`.
    pub mirror_variable: &'static str,
    pub builds_folder: &'static [Build],
}

pub struct Build {
    /// The operating system and the processor, as Rust names them.
    pub system: (&'static str, &'static str),
    pub path: &'static str,
    pub sha256: &'static str,
}

/// The wheels that uv's makers publish.
pub const UV: Release = Release {
    program: "uv",
    downloads: "https://files.pythonhosted.org/packages",
    mirror_variable: "ASSAY_UV_MIRROR",
    builds_folder: &[
        Build {
            system: ("linux", "x86_64"),
            path: "2a/22/065e097ca6051ae7022d7c5c9d1591dcff97ed5609fb9eb450d8ee22fa17/\
                   uv-0.13.7-py3-none-musllinux_1_1_x86_64.whl",
            sha256: "8b8ac028ae4ebb2a3f9d04907c61794f2cf8d7a7002bfbb4019a3dee28351fb2",
        },
        Build {
            system: ("linux", "aarch64"),
            path: "96/72/da1119f94034d7173e6c8e2cd77a6299744458f0af3cb8e3a04d5cd419d1/\
                   uv-0.13.7-py3-none-manylinux_2_17_aarch64.manylinux2014_aarch64.musllinux_1_1_aarch64.whl",
            sha256: "a90f5d95716ab83091f0f73a8e7ec64e557abf2a28537fcd719b2ac88e6f725a",
        },
        Build {
            system: ("macos", "x86_64"),
            path: "3d/5b/e0379e7b172659420b1ec99a8e8229830aa85ea59684847c80b1c959a056/\
                   uv-0.13.7-py3-none-macosx_10_12_x86_64.whl",
            sha256: "fd04bf01ba5f2829f4f94ca8f0c24a743f21e73d75045613ed6fc2fd66fc7bda",
        },
        Build {
            system: ("macos", "aarch64"),
            path: "40/a5/8756c38ace102fa13fd4e653e8bc40e1f65924f1c0a0d23350339dac97e5/\
                   uv-0.13.7-py3-none-macosx_11_0_arm64.whl",
            sha256: "f91a229093163eefca89ea1b220a221d64c3beade05d03519a6584d1797a5a5f",
        },
        Build {
            system: ("windows", "x86_64"),
            path: "8e/4f/041b59d2a38807a3e31ef41064cf3e45d2752fe0409d89040d52778049ae/\
                   uv-0.13.7-py3-none-win_amd64.whl",
            sha256: "2835e2ab397d0db86323b9975dce75ecd76aa9cfa0d6a2aea84734aae7f8c9b3",
        },
        Build {
            system: ("windows", "aarch64"),
            path: "44/8d/1594dce4465d9699467a639b25aafd335ce1e5917f8bb60c9c0bed9e0859/\
                   uv-0.13.7-py3-none-win_arm64.whl",
            sha256: "55e741a380a98008fc4985cf069855f36bc50242ef438e21a466786f5bc84da8",
        },
    ],
};

/// conda-forge's packages. Windows on Arm runs the build for x86-64.
pub const MICROMAMBA: Release = Release {
    program: "micromamba",
    downloads: "https://conda.anaconda.org/conda-forge",
    mirror_variable: "ASSAY_MICROMAMBA_MIRROR",
    builds_folder: &[
        Build {
            system: ("linux", "x86_64"),
            path: "linux-64/micromamba-2.9.0-0.tar.bz2",
            sha256: "8761c382127e6363bd9e0a2451aa3ef90d071a79133f736e2f759a3bf13040dd",
        },
        Build {
            system: ("linux", "aarch64"),
            path: "linux-aarch64/micromamba-2.9.0-0.tar.bz2",
            sha256: "e705ffeed90ce0659eb546e4b1e1028c9eaf0bc9cc854867b19ac5ce0ba5852f",
        },
        Build {
            system: ("macos", "x86_64"),
            path: "osx-64/micromamba-2.5.0-1.tar.bz2",
            sha256: "a3b4390290481d5ea22fe8014cb99c857117013beea05ad95fd9268239e04a26",
        },
        Build {
            system: ("macos", "aarch64"),
            path: "osx-arm64/micromamba-2.5.0-1.tar.bz2",
            sha256: "1fb6b0c237ac6fa07b3d33baa56c08f51316564cd5cfa536d5ff5ecf114efadb",
        },
        Build {
            system: ("windows", "x86_64"),
            path: "win-64/micromamba-2.9.0-0.tar.bz2",
            sha256: "97a336f4ab794bd96a6a4da5e6ed63e75a1d31830414a182419b23d3b36f3fe0",
        },
        Build {
            system: ("windows", "aarch64"),
            path: "win-64/micromamba-2.9.0-0.tar.bz2",
            sha256: "97a336f4ab794bd96a6a4da5e6ed63e75a1d31830414a182419b23d3b36f3fe0",
        },
    ],
};
