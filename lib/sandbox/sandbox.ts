import { randomUUID } from 'node:crypto';
import { Cluster, ignoring } from '../cluster';
import { SandboxFiles, type Login } from './files';
import { Images, type ImageBehavior } from './images';
import { create, Kinds } from './resources';
import { createUser, type SandboxUser, type UserOptions } from './users';

/** All that another process needs to use a sandbox, as plain JSON. */
export interface SandboxAddress extends Login {
  readonly directory: string;
  readonly binaries: string;
}

/** A fresh namespace. Its functions need no `this`, so they can be destructured. */
export interface SandboxNamespace {
  readonly namespace: string;
  /** The path of an administrator's kubeconfig whose context is in this namespace. */
  readonly kubeconfig: string;
  /** An administrator's client whose default namespace is this one. */
  readonly cluster: Cluster;
  /** Sets what an image does in this namespace alone. */
  readonly setImage: (image: string, behavior: ImageBehavior) => void;
  /** A new user who has these rights in this namespace, and no others. */
  readonly createUser: (rules?: UserOptions['rules']) => Promise<SandboxUser>;
}

const LONGEST_HINT = 30;

/** A local control plane with a simulated node, as any process can use it. */
export class Sandbox {
  /** The path of an administrator's kubeconfig. */
  readonly kubeconfig: string;
  /** An administrator's client. */
  readonly cluster: Cluster;
  /** The folder of the control plane's programs. Where Keelson installed them, it also has kubectl and helm. */
  readonly binaries: string;
  /** Holds the servers' logs. It is removed when the sandbox stops. */
  readonly directory: string;
  private readonly files: SandboxFiles;
  private readonly images: Images;

  constructor(readonly address: SandboxAddress) {
    this.binaries = address.binaries;
    this.directory = address.directory;
    this.files = new SandboxFiles(address.directory);
    this.images = new Images(this.files.images);
    this.kubeconfig = this.files.kubeconfig;
    this.cluster = Cluster.connect({ kubeconfig: this.kubeconfig });
  }

  /** Sets what an image, spelled as in the Pod, does in every namespace. Pods that exist already follow suit. */
  setImage(image: string, behavior: ImageBehavior): void {
    this.images.set(image, behavior);
  }

  /** A new user, who has no rights unless `rules` gives some. */
  createUser(options: UserOptions = {}): Promise<SandboxUser> {
    return createUser(this.cluster, this.files, options);
  }

  /** Creates a namespace that is ready for Pods. Its name is made from `hint` and a random suffix. */
  async createNamespace(hint = ''): Promise<SandboxNamespace> {
    const words = hint
      .toLowerCase()
      .slice(0, LONGEST_HINT)
      .match(/[a-z\d]+/g) ?? ['test'];
    const namespace = [...words, randomUUID().slice(0, 8)].join('-');
    await create(this.cluster, Kinds.namespaces, { name: namespace });
    // Pods are refused until this exists, and a busy controller may take a while over it.
    await create(this.cluster, Kinds.serviceAccounts, { name: 'default', namespace }).catch(ignoring(409));
    const kubeconfig = this.files.writeKubeconfig({ ...this.address, namespace });
    return {
      namespace,
      kubeconfig,
      cluster: Cluster.connect({ kubeconfig }),
      setImage: (image, behavior) => this.images.set(image, behavior, namespace),
      createUser: (rules) => this.createUser({ namespace, rules }),
    };
  }
}
