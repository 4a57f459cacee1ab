"""Debian 12 systems that have nothing but its base."""

import shlex

from manual import type_in

ENTER = """
mount --bind {root} {root}
mount --rbind /dev {root}/dev
mount -t proc none {root}/proc
exec chroot {root} env -i PATH=/usr/bin:/usr/sbin DEBIAN_FRONTEND=noninteractive {command}
"""


class System:
    def __init__(self, base, folder):
        self.root = folder / "root"
        type_in(f"cp -a {base} {self.root}", folder)
        (self.root / "etc/apt/apt.conf.d/yes").write_text('APT::Get::Assume-Yes "true";\n')
        self.run("useradd --create-home user")

    def run(self, script, user="root", limit_s=900):
        """In the user's home folder."""
        command = shlex.join(
            ["runuser", "-u", user, "--", "bash", "-euxc", f"cd ~{user}\n{script}"]
        )
        words = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "sh", "-ec"]
        words.append(ENTER.format(root=self.root, command=command))
        return type_in(shlex.join(words), self.root, limit_s=limit_s)


def bootstrap(folder):
    script = "debootstrap --variant=minbase bookworm base && cp /etc/hosts base/etc/hosts"
    type_in(script, folder, limit_s=900)
    return folder / "base"
