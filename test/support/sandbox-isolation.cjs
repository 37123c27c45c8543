// Hides the developer's cluster from tests and from the programs that they run.
process.env.KUBECONFIG = require('node:path').join(__dirname, 'no-kubeconfig');
delete process.env.KUBERNETES_SERVICE_HOST;
