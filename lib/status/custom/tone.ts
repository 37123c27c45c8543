/**
 * What a phase, a reason or a condition's type says when it holds. `trouble` may pass by itself, and `failure` is
 * named as such.
 */
export type Tone = 'failure' | 'trouble' | 'busy' | 'idle' | 'good';

const words = (list: string): RegExp => new RegExp(`^(${list.trim().split(/\s+/).join('|')})$`);

/** The worst first: `UpgradeFailed` is a failure, and `ReadyPending` is busy. */
const VOCABULARY: readonly (readonly [Tone, RegExp])[] = [
  [
    'failure',
    words(`fail(ed|ures?)? err(ors?|ored)? invalid reject(ed|ion) denied fatal abort(ed)? crash(ed|ing|loop)?
      exception faulted broken unrecoverable misconfigured unsupported`),
  ],
  [
    'trouble',
    words(`degraded? failing unhealthy un(available|reachable|ready|schedulable|bound|resolved|successful|authorized)
      missing lost offline down disconnected blocked stalled stuck timeout timedout expired exceeded conflict(ed|s)?
      insufficient forbidden critical red backoff partial(ly)? incomplete outdated outofsync cancell?ed problems?`),
  ],
  [
    'busy',
    words(`pending progress(ing)? inprogress wait(ing)? awaiting queued init initiali[sz]ing requested submitted
      (re|de)?(creat|start|provision|configur|deploy|install|build|balanc|load|siz|try|cover|stor|sync)ing
      (updat|upgrad|downgrad|reconcil|process|scal|roll|migrat|prepar|bootstrapp|apply|issu|validat|verify|resum)ing
      (delet|terminat|stopp|drain|promot|finalis|finaliz|connect|attach|bind|import|clon|pull|unpack|modify)ing
      (launch|join|allocat|activat|generat|register|resolv|replac|sett|paus|suspend|expand|form|boot)ing`),
  ],
  ['idle', words('paused suspended hibernat(ed|ing) stopped halted disabled')],
  [
    'good',
    words(`ready available healthy running active succe(ss|ssful|ssfully|eded) completed? finished done ok green up
      online bound established provisioned deployed installed created applied accepted admitted approved programmed
      synced synchroni[sz]ed reconciled resolved valid(ated)? verified initiali[sz]ed configured connected reachable
      registered issued attached stable operational serving passed found uptodate compliant scheduled`),
  ],
];

const NEGATION = /^(not|no|non|never|cannot|unable|without)$/;

function tokensOf(text: string): string[] {
  return text
    .replace(/([a-z\d])(?=[A-Z])|([A-Z])(?=[A-Z][a-z])/g, '$1$2 ')
    .toLowerCase()
    .replace(/\b(out.of.sync|up.to.date|timed.out|back.off)\b/g, (phrase) => phrase.replace(/[^a-z]/g, ''))
    .split(/[^a-z]+/);
}

/** Reads `NotReady`, `CREATE_FAILED` and `Cluster in healthy state` alike. `undefined` if no word is known. */
export function toneOf(text: string): Tone | undefined {
  // Only by itself: NewReplicaSetAvailable is good news.
  if (/^new$/i.test(text)) return 'busy';
  const tokens = tokensOf(text);
  const negatedFrom = tokens.findIndex((token) => NEGATION.test(token));
  const tones = tokens.map((token, position): Tone | undefined => {
    const tone = VOCABULARY.find(([, pattern]) => pattern.test(token))?.[0];
    if (!tone || negatedFrom < 0 || position < negatedFrom) return tone;
    return tone === 'good' ? 'trouble' : 'good';
  });
  return VOCABULARY.find(([tone]) => tones.includes(tone))?.[0];
}

export const isAmiss = (tone: Tone | undefined): boolean => tone === 'failure' || tone === 'trouble' || tone === 'busy';
