<?php
// Runs before every PHP script of a check, as its `auto_prepend_file`. It asks PHPUnit for JUnit
// XML. If the project asks for such a report itself, that stays as it is, and gate takes a copy.

call_user_func(function () {
    $scratch = dirname(__DIR__);
    $arguments = isset($_SERVER['argv']) ? $_SERVER['argv'] : [''];
    if (!getenv('GATE_RUNNERS') || !preg_match('/^phpunit(\.phar)?$/', basename($arguments[0]))) {
        return;
    }

    // Takes gate out of the environment, so that no test sees it and no inner run is recorded.
    $folders = array_diff(explode(PATH_SEPARATOR, getenv('PHP_INI_SCAN_DIR')), ["$scratch/php", __DIR__]);
    $folders = $folders === [''] ? null : implode(PATH_SEPARATOR, $folders);
    foreach (['GATE_RUNNERS' => null, 'PHP_INI_SCAN_DIR' => $folders] as $name => $value) {
        putenv($value === null ? $name : "$name=$value");
        unset($_SERVER[$name], $_ENV[$name]);
    }

    $option = function ($names) use ($arguments) {
        $pattern = "/\\0(?:$names)[=\\0]([^\\0]+)/";
        return preg_match($pattern, implode("\0", $arguments), $found) ? $found[1] : null;
    };
    $own = $option('--log-junit');
    $named = $option('-c|--configuration') ?: '.';
    $configs = array_filter([$named, "$named/phpunit.xml", "$named/phpunit.dist.xml", "$named/phpunit.xml.dist"], 'is_file');
    if (!$own && $configs && !array_intersect(['--no-configuration', '--no-logging'], $arguments)) {
        $config = reset($configs);
        $text = preg_replace('/<!--.*?-->/s', '', file_get_contents($config));
        if (preg_match('/<(?:junit|log(?=[^>]*junit))\b[^>]*(?:outputFile|target)\s*=\s*["\']([^"\']+)/', $text, $found)) {
            $own = preg_match('~^(/|\w:)~', $found[1]) ? $found[1] : dirname($config) . "/$found[1]";
        }
    }

    $report = sprintf('%s/phpunit.%.0f-%d.xml', $scratch, microtime(true) * 1000, getmypid());
    if (!$own) {
        array_splice($_SERVER['argv'], 1, 0, ['--log-junit', $report]);
        $_SERVER['argc'] += 2;
        return;
    }
    $own = preg_match('~^(/|\w:)~', $own) ? $own : getcwd() . "/$own";
    $stamp = function () use ($own) {
        clearstatcache();
        return is_file($own) ? [filemtime($own), md5_file($own)] : null;
    };
    $before = $stamp();
    register_shutdown_function(function () use ($own, $report, $stamp, $before) {
        if (is_file($own) && $stamp() !== $before) {
            copy($own, $report);
        }
    });
});

// This file has taken the place of any that PHP's own settings name.
$gateEarlierFile = call_user_func(function () {
    $found = '';
    foreach (array_merge([php_ini_loaded_file()], explode(',', (string) php_ini_scanned_files())) as $file) {
        $file = trim((string) $file);
        $settings = $file && basename($file) !== 'gate.ini' ? @parse_ini_file($file) : [];
        $found = isset($settings['auto_prepend_file']) ? $settings['auto_prepend_file'] : $found;
    }
    return realpath($found) === __FILE__ ? '' : $found;
});
if ($gateEarlierFile) {
    require $gateEarlierFile;
}
unset($gateEarlierFile);
