/** What the scaffold's test expects. Under CI, jest fails a test that has no snapshot yet. */
export const SNAPSHOT = `// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing

exports[\`the manifests are as they were 1\`] = \`
[
  {
    "apiVersion": "apps/v1",
    "kind": "Deployment",
    "metadata": {
      "name": "web",
    },
    "spec": {
      "replicas": 1,
      "selector": {
        "matchLabels": {
          "app.kubernetes.io/name": "web",
        },
      },
      "template": {
        "metadata": {
          "labels": {
            "app.kubernetes.io/name": "web",
          },
        },
        "spec": {
          "containers": [
            {
              "image": "web:1",
              "name": "web",
              "ports": [
                {
                  "containerPort": 80,
                  "name": "http",
                },
              ],
              "readinessProbe": {
                "httpGet": {
                  "path": "/",
                  "port": "http",
                },
              },
              "resources": {
                "requests": {
                  "cpu": "10m",
                  "memory": "32Mi",
                },
              },
            },
          ],
        },
      },
    },
  },
  {
    "apiVersion": "v1",
    "kind": "Service",
    "metadata": {
      "name": "web",
    },
    "spec": {
      "ports": [
        {
          "name": "http",
          "port": 80,
          "targetPort": "http",
        },
      ],
      "selector": {
        "app.kubernetes.io/name": "web",
      },
    },
  },
]
\`;
`;
