import { fieldsAt } from './json';
import { kindOf, type KubeObject } from './object';

export function isSecret(object: Pick<KubeObject, 'apiVersion' | 'kind'>): boolean {
  return kindOf(object) === 'Secret';
}

// Hiding anything shorter would garble the message, and give the value away by what is missing.
const SHORTEST_CONCEALED = 4;

/** Text from the server or a webhook, without the values of the Secrets among `objects`, in any spelling. */
export function conceal(text: string, objects: readonly (KubeObject | undefined)[]): string {
  const values = objects
    .filter((object) => object && isSecret(object))
    .flatMap((secret) => Object.values(fieldsAt(secret, 'data')))
    .filter((encoded) => typeof encoded === 'string')
    .flatMap((encoded) => {
      const plain = Buffer.from(encoded, 'base64').toString().trim();
      return [encoded, plain, JSON.stringify(plain).slice(1, -1)];
    })
    .filter((value) => value.length >= SHORTEST_CONCEALED)
    .toSorted((a, b) => b.length - a.length);
  return values.reduce((concealed, value) => concealed.replaceAll(value, '(hidden)'), text);
}
